#include "cmd/version.h"

#define VERSION "0.1.0"

void version_add(struct text *text)
{
	text_add(text, "perfsift " VERSION "\n");
}
