//! What OPA's hosts need of a module, and rustc cannot give it.

use anyhow::ensure;
use wasm_encoder::{ConstExpr, Encode, ExportKind, GlobalType, RawSection, ValType};
use wasmparser::{Parser, Payload, SectionLimited, TypeRef};

/// Hosts read these as values. An exported Rust static would hold an address.
const GLOBALS: [(&str, i32); 2] = [("opa_wasm_abi_version", 1), ("opa_wasm_abi_minor_version", 3)];
/// What Kubewarden, and OPA's SDK by default, give a module to start with.
const INITIAL_PAGES: u64 = 5;

/// Adds the globals of the ABI's version, and checks that hosts can load the module.
pub(crate) fn finish(module: &[u8]) -> anyhow::Result<Vec<u8>> {
    let mut finished = wasm_encoder::Module::new();
    // The stack pointer is a global, so that section exists, and it comes before the exports.
    let (mut first_global, mut imports_memory) = (0, false);
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        let Some((id, range)) = payload.as_section() else { continue };
        let whole = module.get(range).unwrap_or_default();
        let data = match payload {
            Payload::ImportSection(imports) => {
                imports_memory = imports.count() > 0;
                imports.into_imports().try_for_each(|import| check(&import?))?;
                whole.to_vec()
            }
            Payload::GlobalSection(globals) => {
                first_global = globals.count();
                let mut data = with_room(module, &globals);
                for (_, value) in GLOBALS {
                    GlobalType { val_type: ValType::I32, mutable: false, shared: false }.encode(&mut data);
                    ConstExpr::i32_const(value).encode(&mut data);
                }
                data
            }
            Payload::ExportSection(exports) => {
                let mut data = with_room(module, &exports);
                for (index, (name, _)) in (first_global..).zip(GLOBALS) {
                    name.encode(&mut data);
                    ExportKind::Global.encode(&mut data);
                    index.encode(&mut data);
                }
                data
            }
            _ => whole.to_vec(),
        };
        finished.section(&RawSection { id, data: &data });
    }
    ensure!(imports_memory, "it does not import its memory; `make opa` has the linker's flags");
    Ok(finished.finish())
}

/// A section's entries, after a count that includes those of [`GLOBALS`].
fn with_room<T>(module: &[u8], section: &SectionLimited<'_, T>) -> Vec<u8> {
    let mut data = Vec::new();
    (section.count() as usize + GLOBALS.len()).encode(&mut data);
    data.extend(module.get(section.original_position()..section.range().end).unwrap_or_default());
    data
}

fn check(import: &wasmparser::Import<'_>) -> anyhow::Result<()> {
    let TypeRef::Memory(memory) = import.ty else {
        anyhow::bail!("it imports {}.{}, which OPA's hosts lack", import.module, import.name);
    };
    ensure!(
        memory.initial <= INITIAL_PAGES,
        "its stack and data need {} pages, and hosts give {INITIAL_PAGES}; lower the stack size in the Makefile",
        memory.initial
    );
    Ok(())
}
