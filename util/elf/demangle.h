/** Names as their programmer wrote them: C++, Rust, D and OCaml. */
#pragma once

/**
 * The qualified name in @mangled, without parameters, return type, hash or clone suffix. The caller
 * frees it. NULL if @mangled is not a mangled name, or would grow beyond reason.
 */
char *demangle(const char *mangled);

/** The same with its parameters, for C++ and D, and then any " [clone .cold]". Else NULL. */
char *demangle_signature(const char *mangled);

/** Which of the functions made of one C++ constructor or destructor this is; or NULL. */
const char *demangle_variant(const char *mangled);
