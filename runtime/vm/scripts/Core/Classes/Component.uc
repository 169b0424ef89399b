// A subobject of which each owner gets a copy.
class Component extends Object native abstract;

var const native class TemplateOwnerClass;
var const native name TemplateName;
