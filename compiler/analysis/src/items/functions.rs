//! Functions, delegates and operators.

use quern_syntax::{Element, Kind, Span};
use quern_text::{Ident, known};

use super::*;
use crate::{Code, limits, literal};

impl Lowering<'_> {
    /// Gives the function's flags.
    pub(super) fn function(&mut self, node: Element, state: Option<Ident>) -> Flags {
        let mut flags = self.specifiers(node, &flags::OF_FUNCTION);
        let Some(mut name) = node.child(Kind::Ident).map(|name| self.named(name)) else {
            return flags;
        };
        let keyword = node.child(Kind::Keyword).map_or(known::FUNCTION, Element::name);
        let fixity = match keyword {
            known::OPERATOR => Some(Fixity::Binary),
            known::PREOPERATOR => Some(Fixity::Prefix),
            known::POSTOPERATOR => Some(Fixity::Postfix),
            _ => None,
        };
        let (params_node, block) = (node.child(Kind::Params), node.child(Kind::Opaque));
        let (params, first_default) = params_node.map(|node| self.params(node)).unwrap_or_default();
        flags.set(Flags::EVENT, keyword == known::EVENT);
        flags.set(Flags::DELEGATE, keyword == known::DELEGATE);
        flags.set(Flags::OPERATOR, fixity.is_some());
        flags.set(Flags::HAS_BLOCK, block.is_some());
        flags.set(Flags::HAS_DEFAULT, first_default.is_some());
        flags.set(Flags::UNREADABLE, params_node.is_none() || params.len() > limits::PARAMS);
        let result = node.child(Kind::Type).map(|_| self.type_of(node));
        let operator = fixity.map(|fixity| OperatorSyntax {
            symbol: name.ident,
            fixity,
            precedence: self.precedence(node, name, fixity),
        });
        if let Some(operator) = operator {
            name.ident = operator_name(operator, &params);
        }
        let slot = Slot::Function(self.items.functions.len() as u32);
        if !self.declare(Key::function(state, name.ident.name), name, slot) {
            return flags;
        }
        let start = first_default.or(block.map(|block| block.span.start));
        if let Some(start) = start.filter(|_| !flags.contains(Flags::UNREADABLE)) {
            self.add_body(
                BodyKey::Function { state, name: name.ident },
                Span { start, end: node.span.end },
            );
        }
        if flags.contains(Flags::DELEGATE) && state.is_none() {
            let path = Path { qualifier: None, ident: name.ident, mark: name.mark };
            self.add_field(VariableItem {
                name: Named { ident: delegate_variable(name.ident), ..name },
                flags: Flags::GENERATED | flags & Flags::TRANSIENT,
                ty: TypeSyntax { element: ElementSyntax::Delegate(path), is_dynamic_array: false },
                size: None,
            });
        }
        self.items.functions.push(FunctionItem { name, state, flags, operator, params, result });
        flags
    }

    /// Also gives where the first default value starts.
    fn params(&mut self, node: Element) -> (Vec<VariableItem>, Option<u32>) {
        let (mut params, mut first_default) = (Vec::<VariableItem>::new(), None);
        params.reserve_exact(node.all(Kind::Param).count());
        for param in node.all(Kind::Param) {
            if params.len() > limits::PARAMS {
                break;
            } else if params.len() == limits::PARAMS {
                let message = format!("a function takes at most {} parameters", limits::PARAMS);
                self.findings
                    .add(Code::Limit, param.span, message)
                    .help("pass some of them in a struct");
            }
            let mut flags = self.specifiers(param, &flags::OF_PARAM);
            if let Some(default) = param.child(Kind::ParamDefault) {
                flags |= Flags::OPTIONAL | Flags::HAS_DEFAULT;
                first_default = first_default.or(Some(default.span.start));
            }
            let ty = self.type_of(param);
            let declarator = param.child(Kind::Declarator);
            let Some(param) = declarator.and_then(|name| self.variable(name, flags, ty)) else {
                continue;
            };
            if let Some(first) =
                params.iter().find(|first| first.name.ident.name == param.name.ident.name)
            {
                self.duplicate(param.name, first.name);
            }
            params.push(param);
        }
        (params, first_default)
    }

    fn precedence(&mut self, node: Element, name: Named, fixity: Fixity) -> u8 {
        let number = node.child(Kind::Precedence).and_then(|node| node.child(Kind::Number));
        let given = match number.and_then(literal::plain) {
            Some(Literal::Int(precedence)) => u8::try_from(precedence).ok(),
            _ => None,
        };
        if given.is_none() && fixity == Fixity::Binary {
            let at = number.map_or(self.span(name.mark), |number| number.span);
            self.findings
                .add(Code::BadFunction, at, "an operator needs a precedence from 0 to 255")
                .help("write it after the keyword, as in `operator(20)`; a lower number binds tighter");
        }
        given.unwrap_or(0)
    }
}

/// The variable that holds a delegate's current function.
pub(crate) fn delegate_variable(delegate: Ident) -> Ident {
    Ident::new(&format!("__{delegate}__Delegate"))
}

/// `*(vector,float)`, `-(vector)` or `(int)++`
fn operator_name(operator: OperatorSyntax, params: &[VariableItem]) -> Ident {
    let mut operands = String::new();
    for param in params {
        let (open, name, close) = match param.ty.element {
            ElementSyntax::Named(path) => ("", path.ident.as_str(), ""),
            ElementSyntax::Class(path) => ("class<", path.ident.as_str(), ">"),
            ElementSyntax::Delegate(path) => ("delegate<", path.ident.as_str(), ">"),
            ElementSyntax::Map | ElementSyntax::Error => ("", "?", ""),
        };
        let (before, after) = if param.ty.is_dynamic_array { ("array<", ">") } else { ("", "") };
        operands.extend([
            if operands.is_empty() { "" } else { "," },
            before,
            open,
            name,
            close,
            after,
        ]);
    }
    let name = match operator.fixity {
        Fixity::Postfix => format!("({operands}){}", operator.symbol),
        Fixity::Prefix | Fixity::Binary => format!("{}({operands})", operator.symbol),
    };
    Ident::new(&name.to_ascii_lowercase())
}
