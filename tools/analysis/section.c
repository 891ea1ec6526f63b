// SPDX-License-Identifier: GPL-2.0
#include "analysis/section.h"

static void release_row(void *row)
{
	json_decref(row);
}

struct section *section_new(struct view *view, const char *name, const char *title)
{
	struct section *section = g_new(struct section, 1);

	*section = (struct section){
		.view = view,
		.name = name,
		.title = title,
		.entries = g_ptr_array_new_with_free_func(release_row),
		.facts = json_object(),
		.notes = g_ptr_array_new_with_free_func(g_free),
	};
	view->type->section(view, section);
	return section;
}

void section_free(struct section *section)
{
	g_ptr_array_unref(section->entries);
	json_decref(section->facts);
	g_free(section->caption);
	g_ptr_array_unref(section->notes);
	g_free(section);
}

json_t *section_row(const struct section *section, size_t index)
{
	struct view *view = section->view;
	void *entry = section->entries->pdata[index];

	return view->type->row ? view->type->row(view, entry) : json_incref(entry);
}

void section_rank(struct section *section, const struct table *table, entry_scorer *score)
{
	g_ptr_array_unref(section->entries);
	section->entries = table_best(table, score, section->view->options.top, &section->total);
}

void section_add_row(struct section *section, json_t *row)
{
	g_ptr_array_add(section->entries, row);
}

void section_note(struct section *section, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_ptr_array_add(section->notes, g_strdup_vprintf(format, arguments));
	va_end(arguments);
}

struct words margin_member(const char *member)
{
	struct words name;

	g_strlcpy(name.text, member, sizeof(name.text));
	g_strlcat(name.text, MARGIN_SUFFIX, sizeof(name.text));
	return name;
}
