class Subsystem extends Object abstract native transient;
