//! That this file compiles shows that rustc accepts every short chain that the checker does.

use gateway_runtime::codec::json::Scratch;
use gateway_runtime::codec::message::Message;
use gateway_runtime::codec::wire::{Form, recode};
use gateway_runtime::codec::{Limits, ValueType};

use crate::runners;

include!(concat!(env!("OUT_DIR"), "/matrix.rs"));

const SAMPLES: [&str; 10] = [
    "7",
    "1.5",
    "\u{2}",
    "id\n7\n",
    "{\"id\":7}",
    "[{\"id\":7}]",
    "[[7]]",
    "<r><id>7</id></r>",
    "055b93a8-4eda-41d8-8b73-b852a1d4da1e",
    "",
];

#[test]
fn every_chain_gives_values_of_the_type_that_it_promises() {
    let (mut scratch, mut all) = (Scratch::new(Limits::default()), runners(&DEPLOYMENT));
    assert!(all.len() > 700, "only {} chains were accepted", all.len());
    let mut converted = 0;
    for runner in &mut all {
        let (from, to) = (runner.plan.source_form, runner.plan.sink_form);
        for arm in runner.plan.arms.clone() {
            assert_eq!(
                runner.run(&Message { value_type: arm.input, ..Message::default() }).get(0).value,
                None
            );
            for sample in SAMPLES {
                let mut input = Vec::new();
                if recode(arm.input, Form::Text, from, sample.as_bytes(), &mut input, &mut scratch).is_err() {
                    input = sample.into();
                }
                if arm.input == ValueType::Avro && from == Form::Kafka {
                    input.splice(..0, [0, 0, 0, 0, 1]);
                }
                for row in runner.convert(arm.input, &input).iter() {
                    let value = row.value.unwrap();
                    let is_sound =
                        recode(arm.output, to, Form::Text, value, &mut Vec::new(), &mut scratch).is_ok();
                    assert!(is_sound && row.value_type == arm.output, "{:?} gave {value:?}", runner.plan);
                    assert!(arm.output != ValueType::Avro || value.len() == 1);
                    converted += 1;
                }
            }
        }
    }
    assert!(converted > 2000, "{converted}");
}
