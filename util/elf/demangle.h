/** Names as their programmer wrote them: C++, Rust, D and OCaml. */
#pragma once

/**
 * The qualified name in @mangled, without parameters, return type, hash or clone suffix. The caller
 * frees it. NULL if @mangled is not a mangled name, or would grow beyond reason.
 */
char *demangle(const char *mangled);
