//! Generates random statements, functions and classes. Every loop is bounded, and a function calls
//! only the functions before it, so each program ends.

use fastrand::Rng;

use super::expressions::{LOCALS, TYPES, Writer};

const SIMPLE: &[&str] = &[
    "{I} = {i};",
    "{I} = {i};",
    "{F} = {f};",
    "{B} = {b};",
    "{Z} = {z};",
    "{S} = {s};",
    "{N} = {n};",
    "{V} = {v};",
    "{O} = {o};",
    "{O} = none;",
    "{P} = {p};",
    "{Q} = {q};",
    "{A} = {a};",
    "{I} += {i};",
    "{I} -= {i};",
    "{I} *= {f};",
    "{I}++;",
    "{F} += {f};",
    "{F} *= {f};",
    "{F} /= {f};",
    "{B} += {b};",
    "{V} += {v};",
    "{V} *= {f};",
    "{S} $= Left({s}, 4);",
    "s0 = s0 $ {i} $ \"-\" $ Left({s}, 3);",
    "s1 = Mid(s1, {k});",
    "s0 = Right(s1, {k});",
    "for (i1 = {i} % 5; i1 < 40; i1++) a0[i1] = i0;",
    "{A}.AddItem({i});",
    "{A}.Length = {k};",
    "{A}.Insert({k}, {k});",
    "{A}.Remove({k}, 1);",
    "{A}.Remove({k}, {k});",
    "{A}.Add({k});",
    "a0[a0.Length] = {i};",
    "MyA[MyA.Length] = {i};",
    "i1 = a0.Length; a0[i1] = {k}; a0[i1] = i0;",
    "a0.Length = a0.Length - 1;",
    "MyA.Remove(MyA.Length - 1, 1);",
    "Words[Words.Length] = {s};",
    "Pairs[Pairs.Length] = {p};",
    "Words.Remove({k}, 1);",
    "{A}.InsertItem({k}, {i});",
    "{A}.RemoveItem({i});",
    "{A}.Sort(Rising);",
    "Pairs.AddItem({p});",
    "Words.AddItem({s});",
    "Nodes.AddItem({o});",
    "Transform = Twice;",
    "Transform = {O}.Step;",
    "Transform = none;",
    "{O}.GotoState('Shifted');",
    "{O}.GotoState('');",
    "`log({i} @ {f} @ {s});",
];

/// These statements are cheap enough for a loop of them to run until it is compiled while it is
/// still running.
const CHEAP: &[&str] = &[
    "i0 = i0 * 31 + Round2 ^ i1;",
    "i1 += Twice(i0) >> 3;",
    "f0 = f0 * 0.5 + (Round2 & 7);",
    "v0 += MyV * f0;",
    "Row[Round2 & 3] += 1;",
    "MyI += MyA[Round2 & 3];",
    "q0.I += b0++;",
    "if (i0 < 0) z0 = !z0;",
];

const FAULTS: &[&str] = &["Descend(0);", "assert(MyI != MyI);", "Pairs.Length = MaxInt;"];

/// How a generated program ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Return,
    Fault,
}

pub fn program(seed: u64, ending: Ending) -> String {
    let mut writer =
        Writer { random: Rng::with_seed(seed), calls: Vec::new(), parameters: Vec::new() };
    let mut text = format!("class P{seed} extends Sample;\n");
    for index in 0..writer.random.u32(1..=3) {
        text += &writer.function(index);
    }
    writer.parameters.clear();
    text += "function Run()\n{\n";
    text += &(locals()
        + "MyO = new class'Node';\no0 = new class'Leaf';\no1 = MyO;\n"
        + &writer.block(4, 0));
    if writer.random.u32(..50) == 0 {
        let body = [(); 3].map(|()| writer.pick(CHEAP)).join("\n");
        let (outer, inner) = if writer.random.bool() { (1, 300_000) } else { (3, 150_000) };
        text += &format!("for (Round1 = 0; Round1 < {outer}; Round1++)\n");
        text += &format!("for (Round2 = 0; Round2 < {inner}; Round2++)\n{{\n{body}\n}}\n");
    }
    for (_, call) in writer.calls.clone() {
        text += &(writer.fill(&call, 1) + ";\n");
    }
    text +=
        "`log(i0 @ i1 @ f0 @ f1 @ b0 @ z0 @ s0 @ s1 @ v0 @ p0.I @ q0.I @ Row[1] @ Listed(a0));\n";
    if ending == Ending::Fault {
        text += writer.pick(FAULTS);
    }
    text + "\n}\n"
}

fn locals() -> String {
    let names =
        |letter| (0..LOCALS).map(|index| format!("{letter}{index}")).collect::<Vec<_>>().join(", ");
    let typed = TYPES.iter().map(|ty| format!("local {} {};\n", ty.name, names(ty.letter)));
    typed.collect::<String>() + "local int Round0, Round1, Round2, Row[4];\n"
}

impl Writer {
    fn function(&mut self, index: u32) -> String {
        let (mut declared, mut arguments) = (Vec::new(), Vec::new());
        self.parameters.clear();
        let count = self.random.u32(..4);
        for position in 0..count {
            let ty = &TYPES[self.random.usize(..TYPES.len() + 4).saturating_sub(4)];
            let (letter, name) = (ty.letter, format!("Given{position}"));
            let (declaration, argument) = match self.random.u32(..4) {
                0 if letter != 'z' => (
                    format!("out {} {name}", ty.name),
                    format!("{{{}}}", letter.to_ascii_uppercase()),
                ),
                1 if position + 1 == count => {
                    let default = if letter == 'i' { " = 9" } else { "" };
                    let argument =
                        if self.random.bool() { format!("{{{letter}}}") } else { String::new() };
                    (format!("optional {} {name}{default}", ty.name), argument)
                }
                _ => (format!("{} {name}", ty.name), format!("{{{letter}}}")),
            };
            declared.push(declaration);
            arguments.push(argument);
            self.parameters.push((letter, name));
        }
        let result = &TYPES[self.random.usize(..TYPES.len() + 4).saturating_sub(4)];
        // Many functions get few statements or none, so that the native tier inlines them.
        let statements = self.pick(&[0, 0, 1, 3]);
        let body =
            self.block(statements, 0) + &self.fill(&format!("return {{{}}};", result.letter), 2);
        let specifier = self.pick(&["", "final ", "final ", "singular "]);
        self.calls.push((result.letter, format!("F{index}({})", arguments.join(", "))));
        // Only the locals that the body uses are declared, because unused ones would keep the
        // function from being small.
        let is_used = |line: &&str| {
            line.split([' ', ',', ';', '['])
                .skip(2)
                .any(|name| name.len() > 1 && body.contains(name))
        };
        let locals: String =
            locals().lines().filter(is_used).map(|line| format!("{line}\n")).collect();
        format!(
            "{specifier}function {} F{index}({})\n{{\n{locals}{body}\n}}\n",
            result.name,
            declared.join(", ")
        )
    }

    /// Writes `count` statements. `loops` is the number of loops that enclose them.
    fn block(&mut self, count: u32, loops: u32) -> String {
        (0..count).map(|_| self.statement(count / 2, loops) + "\n").collect()
    }

    fn statement(&mut self, inner: u32, loops: u32) -> String {
        let counter = format!("Round{loops}");
        let head = match self.random.u32(..if inner == 0 || loops == 2 { 10 } else { 17 }) {
            0 if loops > 0 => {
                let pattern = self.pick(&["if ({z}) break;", "if ({z}) continue;"]);
                return self.fill(pattern, 1);
            }
            0..10 => {
                let pattern = self.pick(SIMPLE);
                return self.fill(pattern, 2);
            }
            10 | 11 => {
                let (test, then, otherwise) =
                    (self.fill("{z}", 2), self.block(inner, loops), self.block(1, loops));
                return format!("if ({test})\n{{\n{then}}}\nelse\n{{\n{otherwise}}}");
            }
            12 => {
                let (subject, [a, b, c]) =
                    (self.fill("{k}", 2), [(); 3].map(|()| self.block(1, loops)));
                return format!(
                    "switch ({subject})\n{{\ncase 0:\n{a}case 1:\n{b}break;\ndefault:\n{c}}}"
                );
            }
            13 => format!("for ({counter} = 0; {counter} < 3; {counter}++)"),
            14 => format!("for ({counter} = 4; {counter} > 0; {counter} -= 2)"),
            15 => format!("{counter} = 0;\nwhile ({counter}++ < 3 && {})", self.fill("{z}", 1)),
            _ => format!(
                "foreach {}(i1, {counter})\nif ({counter} > 3) break; else",
                self.pick(&["MyA", "a0"])
            ),
        };
        format!("{head}\n{{\n{}}}", self.block(inner, loops + 1))
    }
}
