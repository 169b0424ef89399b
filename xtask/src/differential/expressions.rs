//! Generates random expressions of a given type.
//!
//! Each expression is made from a pattern. In a pattern, `{x}` stands for an expression of the type
//! with the letter `x`, and `{X}` for a variable of that type. `{k}` is an index that is mostly
//! within bounds.

use fastrand::Rng;

pub struct Type {
    pub letter: char,
    pub name: &'static str,
    constants: &'static [&'static str],
    /// Patterns for the variables of this type. The locals are not listed: they are named after the
    /// type's letter.
    variables: &'static [&'static str],
    operations: &'static [&'static str],
}

/// The types that programs use. No operation can double a string's length, so strings stay short.
pub const TYPES: &[Type] = &[
    Type {
        letter: 'i',
        name: "int",
        constants: &[
            "0",
            "1",
            "2",
            "3",
            "7",
            "(-1)",
            "(-5)",
            "31",
            "33",
            "255",
            "1000003",
            "MaxInt",
            "0x80000000",
        ],
        variables: &[
            "MyI",
            "Fixed[{k}]",
            "Row[{k}]",
            "{A}[{k}]",
            "{P}.I",
            "{Q}.I",
            "{O}.I",
            "default.MyI",
            "Pairs[{k}].Ints[{k}]",
        ],
        operations: &[
            "({i} + {i})",
            "({i} - {i})",
            "({i} * {i})",
            "({i} / {i})",
            "({i} % {i})",
            "({i} & {i})",
            "({i} | {i})",
            "({i} ^ {i})",
            "({i} << {i})",
            "({i} >> {i})",
            "({i} >>> {i})",
            "(~{i})",
            "(-{i})",
            "Min({i}, {i})",
            "Max({i}, {i})",
            "Clamp({i}, {i}, {i})",
            "int({f})",
            "int({b})",
            "int({z})",
            "int({s})",
            "Len({s})",
            "InStr({s}, {s})",
            "InStr({s}, \"e\")",
            "InStr({s} $ {s}, \"2\")",
            "Asc({s})",
            "{A}.Length",
            "{A}.Find({i})",
            "Pairs.Find('I', {i})",
            "Words.Find({s})",
            "({I}++)",
            "(--{I})",
            "({I} += {i})",
            "{O}.Step({i})",
            "Meter({O}).Measure({i})",
            "{O}.Depth({k})",
            "{O}.static.Rank()",
            "Transform({i})",
            "Twice({i})",
            "Swap({I}, {I})",
            "Disturb({I}, {i})",
        ],
    },
    Type {
        letter: 'f',
        name: "float",
        constants: &[
            "0.0",
            "1.0",
            "0.1",
            "(-2.5)",
            "3.75",
            "16777217.0",
            "0.000001",
            "30000000000.0",
        ],
        variables: &["MyF", "{V}.X", "{V}.Z", "{Q}.F", "{O}.F"],
        operations: &[
            "({f} + {f})",
            "({f} - {f})",
            "({f} * {f})",
            "({f} / {f})",
            "({f} % {f})",
            "({f} ** {f})",
            "(-{f})",
            "float({i})",
            "float({b})",
            "Sqrt({f})",
            "Abs({f})",
            "Square({f})",
            "Sin({f})",
            "Exp({f})",
            "FMin({f}, {f})",
            "FMax({f}, {f})",
            "Lerp({f}, {f}, {f})",
            "({v} dot {v})",
            "VSize({v})",
            "({i} * {f})",
        ],
    },
    Type {
        letter: 'b',
        name: "byte",
        constants: &["byte(0)", "byte(9)", "byte(255)"],
        variables: &["MyB", "{P}.B"],
        operations: &["byte({i})", "byte({f})", "({B}++)"],
    },
    Type {
        letter: 'z',
        name: "bool",
        constants: &["true", "false"],
        variables: &["MyZ"],
        operations: &[
            "({i} < {i})",
            "({i} >= {i})",
            "({i} == {i})",
            "({i} != {i})",
            "({f} < {f})",
            "({f} >= {f})",
            "({f} == {f})",
            "({f} != {f})",
            "({z} && {z})",
            "({z} || {z})",
            "({z} ^^ {z})",
            "(!{z})",
            "({s} == {s})",
            "({s} < {s})",
            "({s} ~= {s})",
            "({n} == {n})",
            "({O} != {o})",
            "({v} == {v})",
            "({p} == {p})",
            "({q} != {q})",
            "bool({i})",
            "bool({f})",
            "(Transform == none)",
        ],
    },
    Type {
        letter: 's',
        name: "string",
        constants: &["\"\"", "\"a\"", "\"12\"", "\"Mill\"", "\"the quern turns\""],
        variables: &["MyS", "Words[{k}]", "{P}.S", "{O}.S"],
        operations: &[
            "({s} $ {i})",
            "({s} @ Left({s}, 5))",
            "({b} $ {s})",
            "Mid({s}, {k})",
            "Mid({s}, {k}, {k})",
            "Mid({s}, {k}, 1)",
            "Caps({s})",
            "string({f})",
            "string({n})",
            "string({z})",
            "string({v})",
        ],
    },
    Type {
        letter: 'n',
        name: "name",
        constants: &["'Rye'", "'RYE'", "'Oats'", "''"],
        variables: &["MyN", "{Q}.N"],
        operations: &[],
    },
    Type {
        letter: 'v',
        name: "vector",
        constants: &["vect(0,0,0)", "vect(1,2,3)", "vect(-0.1,4,0.7)"],
        variables: &["MyV", "{Q}.V"],
        operations: &[
            "({v} + {v})",
            "({v} - {v})",
            "({v} * {v})",
            "({v} * {f})",
            "({f} * {v})",
            "({v} / {f})",
            "({v} cross {v})",
            "(-{v})",
            "Normal({v})",
        ],
    },
    Type {
        letter: 'o',
        name: "Node",
        constants: &["(new class'Node')", "AsNode(new(self) class'Leaf')"],
        variables: &["MyO", "MyO", "{O}.Next", "Nodes[{k}]", "{Q}.O"],
        operations: &["AsNode(Leaf({o}))", "(new class'Node' ({O}))"],
    },
    Type {
        letter: 'p',
        name: "Pair",
        constants: &[],
        variables: &["MyP", "Pairs[{k}]"],
        operations: &[],
    },
    Type { letter: 'q', name: "Flat", constants: &[], variables: &["MyQ"], operations: &[] },
    Type {
        letter: 'a',
        name: "array<int>",
        constants: &[],
        variables: &["MyA", "MyA", "{P}.Ints", "{O}.Ints"],
        operations: &[],
    },
];

/// How many locals of each type a function has.
pub const LOCALS: u32 = 2;

pub struct Writer {
    pub random: Rng,
    /// The patterns that call the functions written so far, with the letters of their results.
    pub calls: Vec<(char, String)>,
    /// The parameters of the function being written, with the letters of their types.
    pub parameters: Vec<(char, String)>,
}

impl Writer {
    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    /// Fills a pattern's holes with expressions that nest at most `depth` deep.
    pub fn fill(&mut self, pattern: &str, depth: u32) -> String {
        let mut pieces = pattern.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (hole, after) in pieces.filter_map(|piece| piece.split_once('}')) {
            let ty = TYPES
                .iter()
                .find(|ty| hole.eq_ignore_ascii_case(ty.letter.encode_utf8(&mut [0; 4])));
            text += &match ty {
                Some(ty) if hole.starts_with(ty.letter) => self.value(ty, depth),
                Some(ty) => self.variable(ty, depth),
                None if depth > 0 && self.random.bool() => self.fill("({i} & 3)", depth - 1),
                None => self.pick(&["0", "0", "1", "1", "2", "3", "(MyI % 5)"]).into(),
            };
            text += after;
        }
        text
    }

    fn value(&mut self, ty: &Type, depth: u32) -> String {
        let calls: Vec<_> = self
            .calls
            .iter()
            .filter(|call| call.0 == ty.letter)
            .map(|call| call.1.clone())
            .collect();
        let pattern = match self.random.u32(..if depth == 0 { 6 } else { 20 }) {
            0..2 if !ty.constants.is_empty() => self.pick(ty.constants).into(),
            6 if ty.letter != 'a' => format!("({{z}} ? {{{0}}} : {{{0}}})", ty.letter),
            7..11 if !calls.is_empty() => self.pick(&calls),
            8.. if !ty.operations.is_empty() => self.pick(ty.operations).into(),
            _ => return self.variable(ty, depth),
        };
        self.fill(&pattern, depth.saturating_sub(1))
    }

    fn variable(&mut self, ty: &Type, depth: u32) -> String {
        let parameters: Vec<_> =
            self.parameters.iter().filter(|it| it.0 == ty.letter).map(|it| it.1.clone()).collect();
        match self.random.u32(..5) {
            0 | 1 if !parameters.is_empty() => self.pick(&parameters),
            1 | 2 => {
                let pattern = self.pick(ty.variables);
                self.fill(pattern, depth.saturating_sub(1))
            }
            _ => format!("{}{}", ty.letter, self.random.u32(..LOCALS)),
        }
    }
}
