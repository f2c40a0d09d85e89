#include "util/locate/debuginfod.h"

#include <elfutils/debuginfod.h>
#include <errno.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/alloc.h"
#include "util/base/text.h"
#include "util/system/library.h"

#define SYMBOLS(X)                    \
	X(debuginfod_begin)           \
	X(debuginfod_end)             \
	X(debuginfod_find_executable) \
	X(debuginfod_find_debuginfo)
LIBRARY(libdebuginfod, SYMBOLS, .file = "libdebuginfod.so.1", .package = "libdebuginfod1")

struct debuginfod {
	pthread_mutex_t lock;
	struct libdebuginfod library;
	debuginfod_client *client;
	bool has_timed_out;
};

struct debuginfod *debuginfod_new(void)
{
	const char *urls = getenv(DEBUGINFOD_URLS_ENV_VAR);

	if (!urls || !urls[strspn(urls, " ")])
		return NULL;

	struct debuginfod *servers = xcalloc(1, sizeof(*servers));

	pthread_mutex_init(&servers->lock, NULL);
	return servers;
}

void debuginfod_free(struct debuginfod *servers)
{
	if (!servers)
		return;
	if (servers->client)
		servers->library.debuginfod_end(servers->client);
	pthread_mutex_destroy(&servers->lock);
	free(servers);
}

/** As debuginfod-client-config(7) has it. The library cannot be asked to look there alone. */
static char *cache_folder(void)
{
	const char *named = getenv(DEBUGINFOD_CACHE_PATH_ENV_VAR), *home = getenv("HOME") ?: "";
	const char *caches = getenv("XDG_CACHE_HOME");
	AUTO_FREE char *old = xasprintf("%s/.debuginfod_client_cache", home);

	if (named || !access(old, F_OK))
		return xstrdup(named ?: old);
	return caches && *caches ? xasprintf("%s/debuginfod_client", caches)
				 : xasprintf("%s/.cache/debuginfod_client", home);
}

static struct error *find_in_cache(const char *id, bool wants_program, char **path)
{
	AUTO_FREE char *folder = cache_folder();
	AUTO_FREE char *file =
		xasprintf("%s/%s/%s", folder, id, wants_program ? "executable" : "debuginfo");
	struct stat status;

	if (stat(file, &status) || !status.st_size)  // an empty one stands for a miss
		return error_new(DEBUGINFOD_TIMED_OUT);
	*path = xstrdup(file);
	return NULL;
}

static struct error *fetch(struct debuginfod *servers, const char *id, bool wants_program,
			   char **path)
{
	struct error *error = servers->client ? NULL : libdebuginfod_load(&servers->library);

	if (error)
		return error;
	servers->client = servers->client ?: servers->library.debuginfod_begin();
	if (!servers->client)
		return error_new("libdebuginfod cannot start");
	// Each wait is 90 seconds by default, and a recording can name hundreds of files.
	if (servers->has_timed_out)
		return find_in_cache(id, wants_program, path);

	AUTO_CLOSE int fd = (wants_program ? servers->library.debuginfod_find_executable
					   : servers->library.debuginfod_find_debuginfo)(
		servers->client, (const unsigned char *)id, 0, path);

	servers->has_timed_out = fd == -ETIME;
	if (servers->has_timed_out)
		return error_new(DEBUGINFOD_TIMED_OUT);
	if (fd < 0)
		return error_new("%s", fd == -ENOENT ? "no server has it" : strerror(-fd));
	return NULL;
}

struct error *debuginfod_fetch(struct debuginfod *servers, const char *id, bool wants_program,
			       char **path)
{
	pthread_mutex_lock(&servers->lock);

	struct error *error = fetch(servers, id, wants_program, path);

	pthread_mutex_unlock(&servers->lock);
	return error;
}
