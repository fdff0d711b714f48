//! CTWedge's models.

use super::*;

pub const CTWEDGE: &str = "\
/* a kiosk */ Model Kiosk
Parameters :
  audio : Boolean // spoken prompts
  pay : { cash \"gift card\", 3DS };
  lanes : [ -2..3 ] step 2
Constraints:
";

#[test]
fn declarations_have_free_layout() {
    let model = read(CTWEDGE);
    let values: Vec<_> = (model.parameters.iter().map(|it| it.values.join("|"))).collect();
    assert_eq!(values, ["true|false", "cash|gift card|3DS", "-2|0|2"]);
}

#[test]
fn constraints_mean_what_their_bracketed_twins_do() {
    let rows = |constraint: &str| valid_rows(&read(&format!("{CTWEDGE}# {constraint} #")), " ");
    for (written, twin, count) in [
        (
            "pay = \"cash\" -> not audio AND lanes > 0",
            "pay != cash | (!audio & lanes = 2)",
            13,
        ),
        (
            "audio => pay = 3DS <=> lanes = -2",
            "(audio => pay == 3DS) <-> (lanes < 0)",
            8,
        ),
        (
            "audio <=> pay = 3DS => lanes = -2",
            "(audio <=> pay = 3DS) => lanes < 0",
            12,
        ),
        (
            "audio = lanes * 2 - 1 > 0",
            "audio == TRUE <=> lanes = 2",
            9,
        ),
        ("lanes = 7 or audio", "audio", 9),
    ] {
        assert_eq!(rows(written), rows(twin), "{written}");
        assert_eq!(rows(written).len(), count, "{written}");
    }
}

#[test]
fn a_parameter_may_be_named_like_a_value() {
    let model = read(
        "Model M Parameters: ^TRUE: Boolean ^FALSE: {TRUE, FALSE}
         Constraints: # TRUE == TRUE # # FALSE == FALSE #",
    );
    assert_eq!(valid_rows(&model, " "), ["true FALSE"]);
}

#[test]
fn faults_are_shown_where_they_are() {
    for (rest, phrase) in [
        ("# pay = csah #", "nearest is `cash`"),
        ("# audio", "never closed by a `#`"),
        ("audio", "expected `#`"),
        ("# audio ? audio #", "not an operator"),
        ("# #", "breaks off"),
    ] {
        assert_refused(&format!("{CTWEDGE}{rest}"), &["model:7", phrase]);
    }
    assert_refused(&format!("{CTWEDGE}/* open"), &["never closed"]);
    assert_refused(&CTWEDGE.replace("step 2", "step 0"), &["model:5", "step"]);
    assert_refused(&CTWEDGE.replace("..3", "..3000000000"), &["the limit"]);
}
