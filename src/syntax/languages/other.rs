//! Programming languages without a grammar here, and the files that are not programs at all.

use std::path::Path;

use crate::base::text::listed;
use crate::syntax::language::Language;

pub static OTHER: Language = Language {
    extensions: "c h cc cpp cxx hh hpp hxx cu m mm kt kts scala sc groovy gradle swift dart zig \
        nim cr d v odin zsh fish ksh ps1 psm1 bat cmd awk pl pm lua tcl r jl ex exs erl \
        hrl gleam hs ml mli fs fsx elm purs clj cljs cljc lisp el scm rkt pas pp adb ads f f90 \
        f95 cob cbl vb vbs sol move gd hx coffee astro razor cshtml jsp erb pyx mojo asm s glsl \
        hlsl wgsl sv vhd vhdl nix vim apex cls",
    ..Language::PLAIN
};

/// A file that is no program, and that only a linter reads.
pub static DATA: Language = Language { name: "data", ..Language::PLAIN };

const DATA_EXTENSIONS: &str = "md markdown mdx rst txt text adoc tex json jsonc jsonl json5 ipynb \
    yaml yml toml ini cfg conf properties xml csv tsv lock log svg map snap po pot diff patch html \
    htm css scss less sum mod";

/// Whether a file is known to hold prose or data. A name with no extension counts too.
pub fn is_data(path: &Path) -> bool {
    path.extension().is_none_or(|extension| {
        listed(DATA_EXTENSIONS, &extension.to_string_lossy().to_lowercase())
    })
}
