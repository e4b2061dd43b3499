//! The keys of a file in `tests/`, which is a list of cases.

use gateway_codec::ValueType;

use super::{Map, OneOrMore, section};
use crate::document::Node;

section! {
    /// A test case.
    struct TestCase {
        /// Shown in the report.
        "name" => name: String,
        /// The `serviceName` to test. Needless where there is only one.
        "service" => service: String,
        /// What `${env:NAME}` gives. Otherwise it gives `NAME`.
        "env" => env: Map<String>,
        /// The message, as its source would give it. Required.
        "input" => input: TestInput,
        /// What the sink must be given, in order. `[]` is nothing.
        "expect" => expect: OneOrMore<TestMessage>,
        /// For each failure that must come, in order, a part of its reason.
        "fails" => fails: OneOrMore<String>,
    }
}

section! {
    /// A test's input.
    struct TestInput {
        /// The payload's type, where the service takes several. Default: the likeliest.
        "valueType" => value_type: ValueType,
        /// Gives `${partition}`. Default: 0.
        "partition" => partition: usize,
        /// Gives `${offset}`. Default: 0.
        "offset" => offset: usize,
        /// Gives `${timestamp}`. Default: 0.
        "timestamp" => timestamp: usize,
    } with {
        message: TestMessage,
    }
}

section! {
    /// A test's message.
    struct TestMessage {
        /// The topic, path or URL. An input's default is `test`.
        "topic" | "path" | "url" => topic: String,
        /// The key, as text.
        "key" => key: String,
        /// All of the headers.
        "headers" => headers: Map<String>,
        /// A map or a list is JSON, a single value is the payload's text, and `null` is a tombstone.
        "value" => value: Node,
        /// In place of `value`: a file that holds the payload.
        "file" => file: String,
        /// In place of `value`: the payload's bytes.
        "base64" => base64: String,
    }
}
