/** The Makefile reads this too, to name the tarball and the package. */
#pragma once

#define VERSION "0.1.0"
