// SPDX-License-Identifier: GPL-2.0
#include "analysis/view.h"

static struct view *view_from(struct view head)
{
	struct view *view = g_malloc0(head.type->size);

	*view = head;
	view->whole = head.whole ?: view;
	if (view->type->init)
		view->type->init(view);
	return view;
}

struct view *view_new(const struct view_type *type, const struct driver *driver,
		      struct view_options options)
{
	return view_from((struct view){ type, driver, options, .needs = type->needs });
}

struct view *view_new_part(struct view *whole)
{
	return view_from(
		(struct view){ whole->type, whole->driver, whole->options, whole, whole->needs });
}

void view_free(struct view *view)
{
	if (view->type->clear)
		view->type->clear(view);
	g_free(view);
}
