//! A settings file, checked by whichever rules will use it.

use std::path::Path;

use lockstep_diff::{Node, Read};
use lockstep_rules::{POLICIES, PolicySettings, Settings};

use super::{Engine, Module};
use crate::file::OneDocument;

/// Settings that an [`Engine`] has accepted.
#[derive(Default)]
pub(crate) struct EngineSettings {
    pub(super) linked: Settings,
    /// The JSON for each module that the file names.
    modules: Vec<(String, String)>,
}

impl EngineSettings {
    pub(super) fn tunes(&self, module: &Module) -> bool {
        self.modules.iter().any(|(name, _)| name == module.name())
    }

    pub(crate) fn json_of(&self, module: &Module) -> &str {
        self.modules.iter().find(|(name, _)| name == module.name()).map_or("{}", |(_, json)| json)
    }
}

impl Engine {
    /// Reads and checks a settings file, if there is one.
    pub(crate) fn settings_file(&self, path: Option<&Path>) -> anyhow::Result<EngineSettings> {
        let Some(path) = path else { return Ok(EngineSettings::default()) };
        let file = OneDocument::open(path)?;
        self.settings(&file.root()).map_err(|error| file.unreadable(&error))
    }

    /// Checks a map from policy names to their settings.
    pub(crate) fn settings(&self, all: &Node<'_>) -> Read<EngineSettings> {
        if matches!(self, Self::Native) {
            return Ok(EngineSettings { linked: Settings::read(all)?, modules: Vec::new() });
        }
        let mut settings = EngineSettings::default();
        for (name, node) in all.entries()?.into_iter().filter(|(_, node)| node.exists()) {
            let linked = || match POLICIES.iter().find(|policy| policy.name == name) {
                Some(policy) => PolicySettings::read(policy, &node).map(drop),
                None => Err(node.error("no policy has this name")),
            };
            let Some(module) = self.modules().iter().find(|module| module.name() == name) else {
                linked()?;
                continue;
            };
            // The module decides, since it may be of another release. The linked rules know the line.
            if let Err(cause) = module.validate_settings(node.json()) {
                let located = linked().err().filter(|_| module.is_lockstep());
                return Err(located.unwrap_or_else(|| node.error(format!("{cause:#}"))));
            }
            settings.modules.push((name.into_owned(), node.json().to_owned()));
        }
        Ok(settings)
    }
}
