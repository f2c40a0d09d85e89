/**
 * Libraries that few commands use, loaded when first needed so that the rest start sooner.
 *
 *   #define ZLIB_SYMBOLS(X) X(crc32) X(zlibVersion)
 *   LIBRARY(zlib, ZLIB_SYMBOLS, .file = "libz.so.1", .package = "zlib1g")
 *
 * defines `struct zlib`, with a pointer of the right type to each of these functions or variables,
 * and `struct error *zlib_load(struct zlib *)`, which fills it. Any thread may load, and as often
 * as it likes. A library is never unloaded, as it may have left handlers to run at exit.
 */
#pragma once

#include "util/base/error.h"

struct library {
	const char *file;
	const char *package;  // Debian's, for the message when it cannot be loaded
	bool is_global;	      // it loads plugins of its own, which look for its symbols
};

/** Fills @pointers with the address of each of @symbols, which NULL ends. */
MUST_CHECK struct error *library_load(const struct library *library, const char *const *symbols,
				      void *pointers);

/** The value of a macro as a string, such as the version in a file's name. */
#define LIBRARY_STRING(macro) LIBRARY_QUOTE(macro)
#define LIBRARY_QUOTE(word) #word
#define LIBRARY_POINTER(symbol) __typeof__(symbol) *symbol;
#define LIBRARY_NAME(symbol) LIBRARY_STRING(symbol),
#define LIBRARY(name, SYMBOLS, ...)                                                       \
	struct name {                                                                     \
		SYMBOLS(LIBRARY_POINTER)                                                  \
	};                                                                                \
	MUST_CHECK static inline struct error *name##_load(struct name *pointers)         \
	{                                                                                 \
		static const char *const symbols[] = { SYMBOLS(LIBRARY_NAME) NULL };      \
                                                                                          \
		return library_load(&(struct library){ __VA_ARGS__ }, symbols, pointers); \
	}
