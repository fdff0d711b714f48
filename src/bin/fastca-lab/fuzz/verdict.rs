//! What came of one tool's run on one instance.

use std::fmt;

use crate::process::{End, Output};

/// What Rust, C++, Python and C say when an allocation fails.
const OUT_OF_MEMORY: [&str; 5] = [
    "memory allocation of",
    "bad_alloc",
    "MemoryError",
    "out of memory",
    "Cannot allocate memory",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Crash,
    TimeOut,
    MemoryOut,
    /// The output holds nothing that can be read.
    NoAnswer,
    /// Satisfiable for unsatisfiable, or the reverse.
    WrongStatus,
    /// Not the verifier's count.
    WrongCount,
    /// Not another tool's count, with no verifier to say which is right.
    Disagreement,
    InvalidRow,
    Incomplete,
    FalseBound,
    /// A count, a coverage or an exit code that is not true of the rows.
    FalseReport,
    /// More rows or less coverage than was asked for.
    LimitBroken,
    /// An update changed more of a row than it had to.
    NeedlessEdit,
}

pub type Judged<T> = Result<T, Fault>;

pub struct Fault {
    pub kind: Kind,
    pub detail: String,
}

/// How far an answer without a fault was checked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pass {
    Verified,
    Agreed,
    Alone,
    /// There is no array, and the tool said so.
    Refused,
    Complete,
    BoundOpen,
    BoundProved,
    ReportTrue,
}

pub struct Verdict {
    pub tool: String,
    pub answer: String,
    pub expected: String,
    pub seconds: f64,
    pub result: Judged<Pass>,
    /// The suite that the tool was given with the instance.
    pub suite: Option<String>,
}

/// A run's exit code, if it is one of those that go with an answer.
pub fn exit_code(output: &Output, allowed: &[i32]) -> Judged<i32> {
    let kind = match output.end {
        End::Exit(code) if allowed.contains(&code) => return Ok(code),
        End::TimeOut => Kind::TimeOut,
        _ if OUT_OF_MEMORY.iter().any(|sign| output.text.contains(sign)) => Kind::MemoryOut,
        _ => Kind::Crash,
    };
    Err(kind.because(output))
}

impl Kind {
    pub fn because(self, detail: impl fmt::Display) -> Fault {
        Fault {
            kind: self,
            detail: detail.to_string(),
        }
    }
}

impl Verdict {
    pub fn kind(&self) -> Option<Kind> {
        self.result.as_ref().err().map(|fault| fault.kind)
    }

    pub fn name(&self) -> &'static str {
        match self.result.as_ref().map_err(|fault| fault.kind) {
            Ok(Pass::Verified) => "count verified",
            Ok(Pass::Agreed) => "count agreed",
            Ok(Pass::Alone) => "count unchecked",
            Ok(Pass::Refused) => "rightly no array",
            Ok(Pass::Complete) => "array right",
            Ok(Pass::BoundOpen) => "array right, bound not refuted",
            Ok(Pass::BoundProved) => "array right, bound proved",
            Ok(Pass::ReportTrue) => "report true",
            Err(Kind::Crash) => "crash",
            Err(Kind::TimeOut) => "time-out",
            Err(Kind::MemoryOut) => "memory-out",
            Err(Kind::NoAnswer) => "no answer",
            Err(Kind::WrongStatus) => "wrong status",
            Err(Kind::WrongCount) => "wrong count",
            Err(Kind::Disagreement) => "disagreement",
            Err(Kind::InvalidRow) => "invalid row",
            Err(Kind::Incomplete) => "incomplete",
            Err(Kind::FalseBound) => "false bound",
            Err(Kind::FalseReport) => "false report",
            Err(Kind::LimitBroken) => "limit broken",
            Err(Kind::NeedlessEdit) => "needless edit",
        }
    }
}
