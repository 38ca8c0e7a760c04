//! The wasm engine, and its cache of compiled modules.

use std::fs::DirBuilder;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::anyhow;
use wasmtime_provider::wasmtime::{Cache, CacheConfig, Config, Engine};

pub(super) fn engine() -> anyhow::Result<Engine> {
    static ENGINE: OnceLock<Result<Engine, String>> = OnceLock::new();
    let made = ENGINE
        .get_or_init(|| Engine::new(Config::new().cache(cache())).map_err(|error| format!("{error:#}")));
    made.clone().map_err(|cause| anyhow!("cannot start the wasm engine: {cause}"))
}

/// The cache holds machine code, so it is used only where nobody else can write to it. Without one,
/// modules are compiled each time.
fn cache() -> Option<Cache> {
    let from = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let folder = from("XDG_CACHE_HOME").or_else(|| Some(from("HOME")?.join(".cache")))?.join("lockstep");
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder).ok()?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&folder.metadata().ok()?) & 0o077 != 0 {
        return None;
    }
    let mut config = CacheConfig::new();
    config.with_directory(folder);
    Cache::new(config).ok()
}
