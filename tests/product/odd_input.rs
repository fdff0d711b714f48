//! Odd models in every format, given to the real commands.
//!
//! All commands share the readers, so they take turns where only reading is at stake.

use crate::sandbox::{Run, Sandbox, assert_holds};

const FASTCA: &str =
    "[Parameter]\npay(enum): cash, card\nlanes(int): 1, 2\n[Constraint]\npay!=cash || lanes=1\n";
const PICT: &str = "pay: cash, card\nlanes: 1, 2\n[pay]<>\"cash\" OR [lanes]=1;\n";
const CTWEDGE: &str = "Model M\nParameters:\npay: {cash, card}\nlanes: {1, 2}\nConstraints:\n# pay!=cash || lanes=1 #\n";
const CLAFER: &str =
    "abstract Kiosk\n pay\n lanes -> integer\n [lanes=1 || lanes=2]\n[!pay || lanes=1]\n";
const SMT: &str = ";; pay=2 lanes=2\n(declare-fun pay () Bool)\n(declare-fun lanes () Bool)\n\
    (assert (or (not pay) lanes))\n";
const DIMACS: &str = "c 1 pay\nc 2 lanes\np cnf 2 2\n-1 2 0\n1 -1 0\n";
const XML: &str = "<featureModel>\n<struct><and name=\"Kiosk\" abstract=\"true\">\n\
    <feature name=\"pay\"/>\n<feature name=\"lanes\"/>\n</and></struct>\n<constraints>\n\
    <rule><imp><var>pay</var><var>lanes</var></imp></rule>\n</constraints></featureModel>\n";
const UVL: &str =
    "features\n Kiosk {abstract}\n  optional\n   pay\n   lanes\nconstraints\n !pay | lanes\n";
/// A form feed parts the model from its constraints.
const CASA: &str = "2\n2\n2 2\n\u{c}1\n2\n- 0 + 2\n";
const MODELS: [&str; 9] = [FASTCA, PICT, CTWEDGE, CLAFER, SMT, DIMACS, XML, UVL, CASA];

const GENERATE: &str = "generate m";
const CHECK: &str = "check m suite.csv";
const EXPLAIN: &str = "explain m";
const SAMPLE: &str = "sample m --samples 3 --seed 1 --steps 10";
const COUNT: &str = "count m";
const AS_PICT: &str = "pict m";
const CONVERT: &str = "convert m --to fastca";
const COMMANDS: [&str; 7] = [GENERATE, EXPLAIN, SAMPLE, COUNT, AS_PICT, CHECK, CONVERT];

#[derive(Clone, Copy)]
enum Response {
    /// As for the clean model.
    Same,
    Warning(&'static str),
    Error(&'static str),
}
use Response::{Error, Same, Warning};

fn save(sandbox: &Sandbox, text: &str, bytes: &dyn Fn(&str) -> Vec<u8>) {
    for (name, text) in ["m", "m.constraints"].into_iter().zip(text.split('\u{c}')) {
        std::fs::write(sandbox.path(name), bytes(text)).unwrap();
    }
}

fn as_it_is(text: &str) -> Vec<u8> {
    text.into()
}

/// A folder with the model and a suite for it.
fn folder_with(model: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    save(&sandbox, model, &as_it_is);
    sandbox.run("m -o suite.csv", 0);
    sandbox
}

/// Runs a command on an odd model, whose files are saved as `bytes` says.
fn assert_responds(
    (clean, odd): (&str, &str),
    bytes: &dyn Fn(&str) -> Vec<u8>,
    turn: usize,
    response: Response,
) {
    // A model that is warned of may no longer fit the suite, or another format.
    let commands = match response {
        Warning(_) => &COMMANDS[..5],
        _ => &COMMANDS[..],
    };
    let (sandbox, command) = (Sandbox::new(), commands[turn % commands.len()]);
    save(&sandbox, clean, &as_it_is);
    if command == CHECK {
        sandbox.run("m -o suite.csv", 0);
    }
    let usual = matches!(response, Same).then(|| sandbox.run(command, 0));
    save(&sandbox, odd, bytes);
    let run = Run::from(sandbox.fastca(command).output().unwrap());
    let is_right = match response {
        // These print times, or quote the model.
        Same if [SAMPLE, EXPLAIN].contains(&command) => run.code == Some(0),
        Same => usual.is_some_and(|usual| run.out == usual.out) && !run.err.contains("warning"),
        Warning(words) => run.err.contains(words) && run.code == Some(0),
        Error(words) => run.err.contains(words) && run.code == Some(2) && run.out.is_empty(),
    };
    assert!(is_right, "{command} on:\n{odd}\n{}{}", run.out, run.err);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
        units.flat_map(bytes).collect()
    }
    type Saver = fn(&str) -> Vec<u8>;
    let ways: [(Saver, Response); 8] = [
        (|text| format!("\u{feff}{text}").into(), Same),
        (|text| text.replace('\n', "\r\n").into(), Same),
        (|text| utf16(text, u16::to_le_bytes), Same),
        (|text| utf16(text, u16::to_be_bytes), Same),
        (
            |text| format!("\n{}", text.replace('\n', " \n\n \t\n")).into(),
            Same,
        ),
        (|text| text.replace(' ', " \t ").into(), Same),
        (
            |text| [b"\n\xe9", text.as_bytes()].concat(),
            Error("--> m:2"),
        ),
        (|_| Vec::new(), Error("m is empty")),
    ];
    for (turn, (bytes, response)) in ways.into_iter().enumerate() {
        for (turn, model) in (turn..).zip(MODELS) {
            assert_responds((model, model), &bytes, turn, response);
        }
    }
}

#[test]
#[allow(clippy::too_many_lines, reason = "it is one table")]
fn each_slip_gets_its_response() {
    let nearest = Error("the nearest is `lanes`");
    let repeated = Error("already declared on line");
    let slips = [
        // Blanks round `=`.
        (FASTCA, "!=cash", " != cash ", Same),
        (PICT, "]=1", "] =\t1 ", Same),
        (CTWEDGE, "!=cash", " != cash ", Same),
        (CLAFER, "lanes=", "lanes = ", Same),
        (XML, "name=", "name = ", Same),
        // A trailing comment.
        (FASTCA, "card", "card -- new", Warning("line of its own")),
        (FASTCA, "=1", "=1 -- new", Error("line of its own")),
        (PICT, "card", "card # new", Warning("line of its own")),
        (PICT, ";", "; # new", Same),
        (CTWEDGE, "}", "} // new", Same),
        (CLAFER, "]", "] // new", Same),
        (SMT, "Bool)", "Bool) ; new", Same),
        (UVL, "lanes", "lanes // new", Same),
        (XML, "/>", "/><!-- new -->", Same),
        (DIMACS, "2 0", "2 0 c new", Error("m:4")),
        (CASA, "2 2", "2 2 # new", Error("m:3")),
        // A parameter without values.
        (FASTCA, "1, 2", "", Error("no values")),
        (PICT, "1, 2", "", Error("no values")),
        (CTWEDGE, "1, 2", "", Error("no values")),
        (
            CLAFER,
            " [lanes=1 || lanes=2]\n",
            "",
            Error("list of values"),
        ),
        (SMT, "lanes=2", "lanes=0", Error("is empty")),
        (CASA, "2 2", "0 2", Error("at least 1")),
        (CASA, "2 2", "2 0", Error("at least 1")),
        // A trailing comma.
        (FASTCA, "card", "card,", Same),
        (CTWEDGE, "card", "card,", Same),
        (PICT, "card", "card,", Warning("adds an empty value")),
        // A repeated value.
        (FASTCA, "card", "card, cash", Warning("twice")),
        (PICT, "card", "card, cash", Warning("twice")),
        (CTWEDGE, "card", "card, cash", Warning("twice")),
        (CLAFER, "=2", "=2 || lanes=1", Warning("twice")),
        (
            SMT,
            "=2\n",
            "=2\n;; pay=[0:x,1:x]\n",
            Error("different values"),
        ),
        // A repeated name.
        (FASTCA, "lanes(", "pay(", repeated),
        (PICT, "lanes:", "PAY:", repeated),
        (CTWEDGE, "lanes:", "pay:", repeated),
        (CLAFER, " pay\n", " pay\n pay\n", repeated),
        (SMT, "lanes=", "pay=", repeated),
        (XML, "\"lanes\"", "\"pay\"", repeated),
        (UVL, "   lanes", "   pay", repeated),
        // An unknown parameter.
        (FASTCA, "lanes=", "lnaes=", nearest),
        (PICT, "[lanes]", "[lnaes]", nearest),
        (CTWEDGE, "lanes=", "lnaes=", nearest),
        (CLAFER, "pay || lanes", "pay || lnaes", nearest),
        (SMT, ") lanes", ") lnaes", nearest),
        (XML, ">lanes", ">lnaes", nearest),
        (UVL, "| lanes", "| lnaes", nearest),
        // An unknown value.
        (FASTCA, "=cash", "=csah", Error("nearest is `cash`")),
        (PICT, "\"cash", "\"csah", Error("nearest is `cash`")),
        (CTWEDGE, "=cash", "=csah", Error("nearest is `cash`")),
        (CASA, "+ 2", "+ 4", Error("no value `4`")),
        (FASTCA, "=1", "=3", Error("no value `3`")),
        (PICT, "=1", "=3", Warning("no value `3`")),
        (CTWEDGE, "=1", "=3", Warning("no value `3`")),
        (CLAFER, "=1]", "=3]", Warning("no value `3`")),
        // A required row that is too short, or has an unknown cell.
        (
            FASTCA,
            "=1\n",
            "=1\n[Test Set]\npay, lanes\ncash",
            Error("this row has 1"),
        ),
        (
            FASTCA,
            "=1\n",
            "=1\n[Test Set]\npay\ncsah",
            Error("nearest is `cash`"),
        ),
        // A huge range.
        (FASTCA, "1, 2", "1, 2..1000", Warning("read as text")),
        (PICT, "card", "1..1000", Warning("no ranges")),
        (
            CTWEDGE,
            "{1, 2}",
            "[1..1000000000]",
            Error("1000000000 values"),
        ),
        // Clauses over two lines and on one; the trailer; a wrong or missing header.
        (DIMACS, "2 0\n1", "\n2 0 1", Same),
        (CASA, "2\n- 0 ", "2 -\n0\n", Same),
        (DIMACS, "-1 0\n", "-1 0\n%\n0\n", Same),
        (DIMACS, "cnf 2 2", "cnf 1 2", Warning("all count")),
        (DIMACS, "cnf 2 2", "cnf 2 1", Warning("all are used")),
        (DIMACS, "p cnf 2 2\n", "", Warning("no `p cnf` header")),
        (CASA, "\u{c}1", "\u{c}2", Error("the file ends")),
        // Division by zero.
        (FASTCA, "lanes=1", "lanes/0=1", Error("divides by zero")),
        (CTWEDGE, "lanes=1", "lanes%0=1", Error("divides by zero")),
        (CLAFER, "lanes=1]", "lanes/0=1]", Error("divides by zero")),
    ];
    for (turn, (model, old, new, response)) in slips.into_iter().enumerate() {
        assert!(model.contains(old), "{old}");
        assert_responds((model, &model.replace(old, new)), &as_it_is, turn, response);
    }
}

/// For each model, the rules that `pay` has its first value, and its second.
const PAY_IS: [[&str; 2]; 9] = [
    ["pay=cash\n", "pay=card\n"],
    ["[pay]=\"cash\";\n", "[pay]=\"card\";\n"],
    ["# pay=cash #\n", "# pay=card #\n"],
    ["[!pay]\n", "[pay]\n"],
    ["(assert (not pay))\n", "(assert pay)\n"],
    ["-1 0\n", "1 0\n"],
    [
        "<rule><not><var>pay</var></not></rule>",
        "<rule><var>pay</var></rule>",
    ],
    [" !pay\n", " pay\n"],
    ["1 + 0\n", "1 + 1\n"],
];

fn with_rules(model: &str, rules: &[&str]) -> String {
    match model {
        XML => model.replace("</constraints>", &(rules.concat() + "</constraints>")),
        CASA => model.replace("\u{c}1", &format!("\u{c}{}", 1 + rules.len())) + &rules.concat(),
        _ => model.to_owned() + &rules.concat(),
    }
}

#[test]
fn rules_that_allow_no_row_have_their_own_exit_code_and_are_named() {
    let commands = ["m -o new.csv", CHECK, EXPLAIN, SAMPLE, AS_PICT]
        .into_iter()
        .cycle();
    for ((model, rules), command) in MODELS.into_iter().zip(PAY_IS).zip(commands) {
        let sandbox = folder_with(model);
        save(&sandbox, &with_rules(model, &rules), &as_it_is);
        let before = sandbox.new_files();
        let run = sandbox.run(command, 3);
        assert_holds(&(run.out + &run.err), rules[1].trim());
        let counted = sandbox.run(COUNT, 3);
        assert_holds(&counted.out, "UNSATISFIABLE");
        assert_holds(&counted.err, rules[1].trim());
        assert_eq!(sandbox.new_files(), before);
    }
}

#[test]
fn a_value_that_no_row_can_hold_is_listed_and_the_job_goes_on() {
    let commands = [GENERATE, AS_PICT, SAMPLE, CHECK].into_iter().cycle();
    for ((model, rules), command) in MODELS.into_iter().zip(PAY_IS).zip(commands) {
        let sandbox = folder_with(&with_rules(model, &rules[..1]));
        let said = sandbox.run(command, 0).err;
        let dead = ["pay=card", "pay=1", "P0=1"];
        assert!(dead.iter().any(|value| said.contains(value)), "{said}");
    }
}

#[test]
fn strength_runs_from_one_to_the_number_of_parameters() {
    let commands = [GENERATE, CHECK, EXPLAIN, SAMPLE].map(|command| format!("{command} -t "));
    let commands = commands.into_iter().chain([format!("{AS_PICT} /o:")]);
    for (model, command) in MODELS.into_iter().zip(commands.cycle()) {
        let sandbox = folder_with(model);
        sandbox.run(&format!("{command}1"), 0);
        assert_holds(&sandbox.run(&format!("{command}4"), 2).err, "or less");
    }
}

#[test]
fn a_seed_that_does_not_fit_is_named() {
    let sandbox = folder_with(FASTCA);
    for (row, words) in [
        ("cash\t2", "the rule on line 5"),
        ("csah\t2", "the cell is free"),
        ("cash", "1 of the 2 cells"),
    ] {
        sandbox.write("seeds", &format!("pay\tlanes\n{row}\n"));
        let run = sandbox.run("pict m /e:seeds", 0);
        assert_holds(&run.err, words);
        assert_holds(&run.err, "seeds:2");
    }
    sandbox.write("seeds", &format!("pay\tlanes{}", "\ncash\t2".repeat(30)));
    assert_holds(&sandbox.run("pict m /e:seeds", 0).err, "and 20 more");
    sandbox.write("m", &format!("{FASTCA}[Test Set]\npay, lanes\ncash, 2"));
    for command in [GENERATE, CHECK, EXPLAIN, SAMPLE, AS_PICT] {
        let run = sandbox.run(command, 2);
        assert_holds(&run.err, "the rule on line 5\n  --> m:8");
    }
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_search() {
    let sandbox = Sandbox::new();
    for command in [
        "endless.model --unlimited -o missing/suite.csv",
        "sample endless.model --samples 9 --time 600 --outputdir kiosk.model/folder",
        "convert endless.model --to pict -o missing/model",
    ] {
        let path = command.rsplit(' ').next().unwrap();
        assert_holds(&sandbox.run(command, 2).err, path);
    }
}

#[test]
fn names_with_blanks_commas_and_quotes_are_quoted_or_warned_of() {
    let sandbox = folder_with("pay \"type\", way: gift card, a\"b\nlanes: 1, 2\t3");
    assert_holds(
        &sandbox.read("suite.csv"),
        "\"pay \"\"type\"\", way\",lanes",
    );
    assert_holds(&sandbox.run("m", 0).out, "\"gift card\"");
    assert_holds(&sandbox.run("pict m", 0).err, "shifts the columns");
    for command in ["m --format json", "pict m /f:json"] {
        let json: serde_json::Value = serde_json::from_str(&sandbox.run(command, 0).out).unwrap();
        assert_holds(&json.to_string(), r#""a\"b""#);
    }
}
