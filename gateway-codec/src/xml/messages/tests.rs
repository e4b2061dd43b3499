use super::*;

const STRINGS: Types = Types { value: ValueType::String, key: ValueType::String, needs_key: false };

fn read(text: &str) -> Result<Document> {
    Document::read(text, STRINGS, Limits::default())
}

fn body(content: &str) -> String {
    let document =
        read(&format!("<Messages xmlns:a='u&amp;v'><Message>{content}</Message></Messages>")).unwrap();
    String::from_utf8(document.messages().next().unwrap().value.unwrap().to_vec()).unwrap()
}

#[test]
fn a_string_is_verbatim_without_its_comments() {
    for (content, wanted) in [
        (" a <!-- b -->&lt;&#233;<![CDATA[<&>]]>\r\n", " a <é<&>\n"),
        ("\n<Body> a </Body>\n", " a "),
        ("<Body/>", ""),
        ("<Headers/>a", "a"),
        ("<o id='1'>&amp;<!-- b --><e/><![CDATA[<]]>\r\n</o>", "<o id='1'>&amp;<e/><![CDATA[<]]>\n</o>"),
        ("<Body><Body>a</Body></Body>", "<Body>a</Body>"),
        ("<o><a:e/></o><p/>", "<o xmlns:a=\"u&amp;v\"><a:e/></o><p/>"),
        ("<a:o xmlns:a='w'/>", "<a:o xmlns:a='w'/>"),
    ] {
        assert_eq!(body(content), wanted);
    }
}

#[test]
fn a_fault_is_named_with_its_message() {
    for (second, wanted) in [
        ("<Message><Body/><Body/></Message>", "message 2: it has more than one <Body>"),
        ("<Message>a<Body/></Message>", "message 2: beside"),
        ("<Message><Headers/><body/></Message>", "message 2: beside"),
        ("<Message><Headers><Header/></Headers></Message>", "message 2: a <Header> has no `key`"),
        ("<Message key='a' key='b'/>", "message 2: an element has more"),
        ("<Message>&nbsp;</Message>", "message 2: not well-formed XML, at line 1: only XML's five"),
        ("<Message><a></Message>", "message 2: not well-formed XML, at line 1: an end tag"),
        ("<message/>", "<Messages> holds only"),
        ("text", "<Messages> holds only"),
        ("</Messages><Messages>", "a document has one root"),
    ] {
        let error = read(&format!("<Messages><Message/>{second}</Messages>")).unwrap_err().to_string();
        assert!(error.starts_with(wanted), "{error}");
    }
}

#[test]
fn entities_and_deep_nesting_are_refused() {
    let error = read("<!DOCTYPE m [<!ENTITY e 'x'>]><Messages/>").unwrap_err();
    assert!(error.reason().contains("DOCTYPE"));
    assert!(read("<!DOCTYPE Messages><Messages/>").is_ok());
    let error = read(&format!("<Messages><Message>{}", "<a>".repeat(300))).unwrap_err();
    assert!(error.reason().contains("maxDepth"));
}

#[test]
fn no_part_of_a_document_passes_for_the_whole() {
    let whole = "<?xml version='1.0'?><Messages><Message key='k'><Headers><Header key='h'>&amp;</Header></Headers>\
                 <Body><a b='c'/></Body></Message></Messages>";
    assert!(read(whole).is_ok());
    (0..whole.len()).for_each(|end| assert!(read(&whole[..end]).is_err(), "{end}"));
}
