use gateway_codec::template::Lookup;

use crate::support::{service, yaml};

#[test]
fn literal_secrets_reach_neither_the_code_nor_a_message() {
    let compiled = yaml(
        "x-login: &login hunter2
diffusion: {url: 'ws://a', principal: p, password: *login}
kafka:
  bootstrapServers: a
  configuration:
    sasl.password: \"hunter2${x}\"
    basic.auth.user.info: ${env:USER}:hunter2
    schema.registry.url: https://me:hunter2@registry
services:
- serviceName: one
  from: {diffusion: {selector: a}}
  to: {kafka: {headers: {Authorization: Bearer hunter2, X-Token: 'Bearer ${env:TOKEN}'}}}",
    );
    assert_eq!(compiled.warnings.len(), 5, "{:#?}", compiled.errors);
    assert!(!compiled.warnings.concat().contains("hunter2"), "{}", compiled.warnings.concat());
    let plan = compiled.plan.unwrap();
    assert!(!plan.generate("", false).to_string().contains("hunter2"));
    let variables = [
        "GATEWAY_DIFFUSION_PASSWORD",
        "GATEWAY_KAFKA_BASIC_AUTH_USER_INFO",
        "GATEWAY_KAFKA_SASL_PASSWORD",
        "GATEWAY_KAFKA_SCHEMA_REGISTRY_URL",
        "GATEWAY_ONE_SINK_AUTHORIZATION",
        "TOKEN",
    ];
    assert_eq!(plan.manifest.services[0].lookups(), variables.map(|name| Lookup::Env(name.into())).into());
}

#[test]
fn an_error_beside_a_secret_does_not_show_it() {
    for from in ["diffusion: {selector: a, pasword: hunter2}", "diffusion: {password: hunter2, selector: [}"]
    {
        let errors = service(from, "", "stdout: {}").errors.concat();
        assert!(errors.contains("gateway.yaml:6:") && !errors.contains("hunter2"), "{errors}");
    }
}

#[test]
fn a_value_read_at_start_up_is_never_parsed() {
    let compiled =
        service("diffusion: {selector: a, password: $PW}", "", "kafka: {topic: '${env:PREFIX}.${topic}'}");
    let manifest = compiled.plan.unwrap().manifest;
    let resolved = manifest.resolve(&|_| Ok(">a\"b #c ${env:X}".into())).unwrap();
    assert!(resolved.services[0].lookups().is_empty());
    let gateway_manifest::Source::Diffusion(source) = &resolved.services[0].source else { panic!() };
    assert_eq!(source.connection.password.as_ref().unwrap().text(), ">a\"b #c ${env:X}");
    let unset = manifest.resolve(&|_| Err("not set".into())).unwrap_err().to_string();
    assert!(unset.contains("PW") && unset.contains("PREFIX"), "{unset}");
}

#[test]
fn a_shell_style_variable_is_not_sent_as_it_stands() {
    service("diffusion: {selector: a, password: '${PW}'}", "", "stdout: {}").fails_with(&["`${env:PW}`"]);
}
