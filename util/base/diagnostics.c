#include "util/base/diagnostics.h"

#include "util/base/text.h"

void diagnostics_init(struct diagnostics *diagnostics)
{
	*diagnostics = (struct diagnostics){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

void diagnostics_fini(struct diagnostics *diagnostics)
{
	vector_each(warning, &diagnostics->warnings)
		free(warning->message);
	vector_fini(&diagnostics->warnings);
}

void diagnostics_warn(struct diagnostics *diagnostics, double share, const char *format, ...)
{
	AUTO(text_fini) struct text message = { 0 };
	bool is_new = true;
	va_list args;

	va_start(args, format);
	text_vprintf(&message, format, args);
	va_end(args);

	pthread_mutex_lock(&diagnostics->lock);
	vector_each(warning, &diagnostics->warnings)
		is_new &= strcmp(warning->message, text_string(&message)) != 0;
	if (is_new)
		vector_push(&diagnostics->warnings,
			    (struct warning){ .message = text_release(&message), .share = share });
	pthread_mutex_unlock(&diagnostics->lock);
}

static struct warning *warning_of_topic(struct diagnostics *diagnostics, const char *topic)
{
	vector_each(warning, &diagnostics->warnings)
		if (warning->topic && !strcmp(warning->topic, topic))
			return warning;
	vector_push(&diagnostics->warnings, (struct warning){ .topic = topic });
	return &vector_last(&diagnostics->warnings);
}

void diagnostics_warn_of_topic(struct diagnostics *diagnostics, const char *topic, double share,
			       const char *format, ...)
{
	AUTO(text_fini) struct text finding = { 0 };
	va_list args;

	va_start(args, format);
	text_vprintf(&finding, format, args);
	va_end(args);

	pthread_mutex_lock(&diagnostics->lock);

	struct warning *warning = warning_of_topic(diagnostics, topic);

	if (!warning->message || share > warning->share) {
		free(warning->message);
		warning->message = text_release(&finding);
		warning->share = share;
	}
	pthread_mutex_unlock(&diagnostics->lock);
}

static int compare_warnings(const void *left, const void *right, UNUSED void *context)
{
	const struct warning *a = left, *b = right;

	return COMPARE(b->share, a->share) ?: strcmp(a->message, b->message);
}

void diagnostics_sort(struct diagnostics *diagnostics)
{
	vector_sort(&diagnostics->warnings, compare_warnings, NULL);
}

void diagnostics_begin_stage(struct diagnostics *diagnostics, const char *stage, size_t total)
{
	diagnostics->done = 0;
	diagnostics->total = total;
	diagnostics->stage = stage;
}
