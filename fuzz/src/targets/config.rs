//! A configuration is refused with a place, or works; as a project's file it never loosens anything.

use tierwise::guard::Ruling;
use tierwise::internal::{Layers, PROJECT};
use tierwise::{Config, GuardRequest, Router, Rung};

pub fn check(text: &str) {
    match Config::from_toml(text) {
        Ok(config) => {
            let cap = config.max_model.unwrap_or(Rung::Opus);
            assert!(Router::new(config).unwrap().route("drop the users table").model <= Some(cap));
        }
        Err(error) => assert!(error.message().starts_with("configuration, line ")),
    }
    // As in a session, where whatever is left of a faulty file applies.
    let mut layers = Layers::lenient();
    layers.add_toml_by(PROJECT, "project", text).unwrap();
    let router = Router::new(layers.into_config()).unwrap();
    assert_eq!(router.route("drop the users table in production").model, Some(Rung::Opus));
    let mut request = GuardRequest::command("git push --force origin main; dropdb shop");
    request.subagent = true;
    assert_eq!(router.guard(request).verdict, Ruling::Deny);
}
