use super::*;

pub const XML: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<featureModel>
  <properties><graphics key="a" value="b"/></properties>
  <struct>
    <and name="Kiosk" abstract="true" mandatory="true">
      <description>Sells tickets</description>
      <alt name="Pay" mandatory="true">
        <feature name="Cash" mandatory="true"/>
        <feature name="Bank card"/>
      </alt>
      <or name="Help">
        <feature name="Audio"/>
        <feature name="Video" abstract="true"/>
      </or>
    </and>
  </struct>
  <constraints>
    <rule><description>Noise</description><imp><var>Cash</var><not><var>Audio</var></not></imp></rule>
  </constraints>
  <featureOrder userDefined="true"><feature name="Audio"/></featureOrder>
</featureModel>"#;

pub const UVL: &str = r#"namespace Shop
include
    Boolean.*
features // the tree
    Kiosk {abstract, cost 3, tags ['a', 'b'], size {x -1.5}}
        mandatory
            Boolean Pay {abstract false}
                alternative
                    Cash
                    "Bank card"
        /* two
           lines */
        optional
            Help
                or
                    Audio
                    Video {abstract true}
constraints
    (Cash =>
        !"Audio")
"#;

const FREE: &str = "features\n R\n  optional\n   A\n   B\n   C\nconstraints\n ";

fn xml_rule(rule: &str) -> String {
    format!(
        "<featureModel><struct><and name='R'><feature name='A'/><feature name='B'/><feature name='C'/>\
         </and></struct><constraints><rule>{rule}</rule></constraints></featureModel>"
    )
}

/// The valid rows of the features below the root.
fn choices(text: &str) -> String {
    let rows = valid_rows(&read(text), "");
    rows.iter()
        .map(|row| &row[1..])
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn both_formats_give_the_same_model() {
    for text in [XML, UVL] {
        assert_eq!(choices(text), "101000 101101 101110 101111 110000 110101");
        assert_eq!(names(&read(text), Role::Shown), ["Kiosk", "Video"]);
        let covered = |cover| names(&read_covering(text, cover).unwrap(), Role::Covered).join(",");
        assert_eq!(covered(Cover::Leaves), "Cash,Bank card,Audio,Video");
        assert_eq!(
            covered(Cover::All),
            "Kiosk,Pay,Cash,Bank card,Help,Audio,Video"
        );
    }
}

#[test]
fn xml_rules_have_their_meaning() {
    let (a, b, c) = ("<var>A</var>", "<var> B </var>", "<var>C</var>");
    assert_eq!(
        choices(&xml_rule(&format!("<atmost1>{a}{b}{c}</atmost1>"))),
        "000 001 010 100"
    );
    assert_eq!(
        choices(&xml_rule(&format!("<eq>{a}<conj>{b}{c}</conj></eq>"))),
        "000 001 010 111"
    );
    assert_eq!(
        choices(&xml_rule(&format!("<not><disj>{a}{b}{c}</disj></not>"))),
        "000"
    );
}

#[test]
fn uvl_operators_have_their_precedence() {
    assert_eq!(choices(&format!("{FREE}A | B & !C")), "010 100 101 110 111");
    assert_eq!(choices(&format!("{FREE}A <=> B => C")), "010 100 101 111");
    assert_eq!(
        choices(&format!("{FREE}A => B => C")),
        "001 011 100 101 111"
    );
}

#[test]
fn a_cardinality_bounds_the_children_of_a_chosen_parent() {
    let group = |range| {
        choices(&format!(
            "features\n R\n  optional\n   P\n    {range}\n     A\n     B\n     C"
        ))
    };
    assert_eq!(group("[2]"), "0000 1011 1101 1110");
    assert_eq!(group("[0..1]"), "0000 1000 1001 1010 1100");
    assert_eq!(group("[2..*]"), "0000 1011 1101 1110 1111");
    assert_eq!(group("[4..5]"), "0000");
}

#[test]
fn attributes_add_constraints() {
    let text = FREE.replace(" R", " R {constraint A | B, constraints [A => (C),\n!B]}");
    assert_eq!(choices(&text), "101");
}

#[test]
fn uvl_beyond_the_boolean_level_is_refused_by_name() {
    for (text, construct) in [
        (FREE.replace(" A", " Integer A"), "`Integer`"),
        (
            FREE.replace(" A", " A cardinality [1..3]"),
            "`cardinality [1..3]`",
        ),
        (format!("{FREE}sum(cost) < 3"), "`sum`"),
        (format!("{FREE}A.cost > 3"), "`>`"),
        (format!("{FREE}A.on"), "`A.on`"),
    ] {
        assert_refused(&text, &[construct, "Boolean level"]);
    }
    assert_refused(
        &format!("imports\n parts as p\n{FREE}"),
        &["model:2", "imports"],
    );
}

#[test]
fn bad_uvl_is_refused() {
    for (old, new, phrase) in [
        (" B", " A", "already declared on line 4"),
        ("   B", "\tB", "indentation"),
        ("   B", " B", "second root"),
        ("   B", "  B", "expected a group"),
        ("   B", "   or", "expected a feature"),
        ("   C", "  or", "no features"),
        (" B", " Bank card", "needs quotes"),
        (" B", " B {cost 1 constraint A}", "attribute of its own"),
        (" B", " B {cost 1", "never closed"),
        (" B", " B /*", "never closed"),
        ("optional", "[2..1]", "is empty"),
        ("constraints", "constraints\n A => Bb", "nearest is `B`"),
        ("constraints", "constraints\n A && B", "expected a name"),
    ] {
        assert_refused(&FREE.replace(old, new), &[phrase]);
    }
}

#[test]
fn bad_xml_is_refused() {
    assert_refused(
        &XML.replace("<var>Cash", "<var>Csah"),
        &["model:18", "nearest is `Cash`"],
    );
    assert_refused(
        &XML.replace("</alt>", "</or>"),
        &["model:10", "not well-formed"],
    );
    assert_refused(&XML.replace("</featureModel>", ""), &["not well-formed"]);
    assert_refused(&XML.replace("name=\"Help\"", ""), &["model:11", "no name"]);
    assert_refused(
        &XML.replace("constraints>", "constrains>"),
        &["found <constrains>"],
    );
    assert_refused(
        &xml_rule("<imp><var>A</var></imp>"),
        &["<imp> cannot take 1"],
    );
    assert_refused(&xml_rule("<xor><var>A</var></xor>"), &["found <xor>"]);
    assert_refused("<System/>", &["not a FeatureIDE model"]);
}

#[test]
fn deep_input_does_not_exhaust_the_stack() {
    let depth = 20_000;
    let rule = "<eq><var>A</var>".repeat(depth) + "<var>B</var>" + &"</eq>".repeat(depth);
    assert_refused(&xml_rule(&rule), &["limit of 1000 levels"]);
    assert_refused(
        &format!("{FREE}{}B", "A <=> ".repeat(depth)),
        &["limit of 1000 levels"],
    );
    let open: Vec<_> = (0..depth)
        .map(|level| format!("<and name='F{level}'>"))
        .collect();
    let tree = open.concat() + &"</and>".repeat(depth);
    let model = read(&format!(
        "<featureModel><struct>{tree}</struct></featureModel>"
    ));
    assert_eq!(model.parameters.len(), depth);
}
