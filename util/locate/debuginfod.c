#include "util/locate/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <pthread.h>

#include "util/base/alloc.h"

#define LIBRARY "libdebuginfod.so.1"
#define FUNCTION(servers, name) ((__typeof__(name) *)dlsym((servers)->library, #name))

struct debuginfod {
	pthread_mutex_t lock;
	void *library;	// never closed: what it loads leaves handlers to run at exit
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
		FUNCTION(servers, debuginfod_end)(servers->client);
	pthread_mutex_destroy(&servers->lock);
	free(servers);
}

static struct error *fetch(struct debuginfod *servers, const struct build_id *id,
			   bool wants_program, char **path)
{
	if (!servers->library)
		servers->library = dlopen(LIBRARY, RTLD_LAZY);
	if (servers->library && !servers->client)
		servers->client = FUNCTION(servers, debuginfod_begin)();
	if (!servers->client)
		return error_new("cannot load " LIBRARY);
	// Each wait is 90 seconds by default, and a recording can name hundreds of files.
	if (servers->has_timed_out)
		return error_new("not asked, as the server timed out before");

	AUTO_CLOSE int fd = (wants_program ? FUNCTION(servers, debuginfod_find_executable)
					   : FUNCTION(servers, debuginfod_find_debuginfo))(
		servers->client, id->bytes, id->size, path);

	servers->has_timed_out = fd == -ETIME;
	if (fd < 0)
		return error_new("%s", fd == -ENOENT ? "no server has it" : strerror(-fd));
	return NULL;
}

struct error *debuginfod_fetch(struct debuginfod *servers, const struct build_id *id,
			       bool wants_program, char **path)
{
	pthread_mutex_lock(&servers->lock);

	struct error *error = fetch(servers, id, wants_program, path);

	pthread_mutex_unlock(&servers->lock);
	return error;
}
