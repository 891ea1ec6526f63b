// SPDX-License-Identifier: GPL-2.0
/* Walks a site's call stack outwards, inlined calls included, past libraries and wrappers. */
#include "names/origin.h"

#include <string.h>

#include "names/spelling.h"

struct walk {
	struct flows *flows;
	struct origin origin;
	char *through; /* the outermost function or class that has been passed over */
	const struct code *stranger; /* the first call from outside the language's own libraries */
	bool in_allocator; /* every call so far was the language's own way to allocate */
};

static bool has_prefix_among(const char *text, const char *const *prefixes)
{
	while (*prefixes && !g_str_has_prefix(text, *prefixes))
		prefixes++;
	return *prefixes;
}

#define HAS_PREFIX(text, ...) has_prefix_among(text, (const char *const[]){ __VA_ARGS__, NULL })

static bool is_allocator_library(const struct binary *binary)
{
	return HAS_PREFIX(binary_short_name(binary), "libjemalloc", "libtcmalloc", "libmimalloc");
}

bool is_c_library(const struct binary *binary)
{
	return HAS_PREFIX(binary_short_name(binary), "libc.so", "libc-2");
}

bool is_allocator_code(struct code code)
{
	__u64 address;
	struct image *image = is_c_library(code.binary) ? code_image(code, &address) : NULL;
	struct unit *unit = image ? debug_unit_at(debug_of(image), address) : NULL;

	return unit ? g_str_has_suffix(dwarf_diename(&unit->skeleton) ?: "", "malloc.c") :
		      is_allocator_library(code.binary);
}

static bool is_operator_new(struct code code)
{
	const struct symbol *function = code_function(code);

	return function && HAS_PREFIX(function->name, "_Znw", "_Zna");
}

static bool is_runtime(const struct binary *binary)
{
	return is_c_library(binary) || is_allocator_library(binary) ||
	       HAS_PREFIX(binary_short_name(binary), "libstdc++", "libc++", "libgfortran",
			  "libstd-");
}

static bool is_installed_library(const struct binary *binary)
{
	return is_runtime(binary) || (HAS_PREFIX(binary->name, "/usr/lib", "/lib") &&
				      strstr(binary_short_name(binary), ".so"));
}

static bool sounds_like_allocator(const char *name)
{
	g_autofree char *lower = g_ascii_strdown(name ?: "", -1);

	return strstr(lower, "alloc") || strstr(lower, "dup") || strstr(lower, "operator new");
}

/* Such a function may hand the block back through a parameter. */
static bool is_named_after_malloc(const char *name)
{
	g_autofree char *lower = g_ascii_strdown(name ?: "", -1);

	return strstr(lower, "malloc") || strstr(lower, "calloc") || strstr(lower, "memalign");
}

static bool takes_size(struct types *types, struct entry function)
{
	Dwarf_Die die;

	die_follow(&function.die, DW_AT_abstract_origin, &function.die);
	for_each_child(die, &function.die) {
		const struct type *type = NULL;

		if (dwarf_tag(&die) == DW_TAG_formal_parameter)
			type = type_of(types, (struct entry){ function.unit, die });
		if (type && type->kind == TYPE_INTEGER && type->size >= sizeof(int))
			return true;
	}
	return false;
}

/* A wrapper returns memory of no type. So does a thread's function, but takes no size. */
static bool is_wrapper(struct types *types, struct entry function)
{
	struct type *result = type_of(types, function), *target;
	Dwarf_Die pointee;

	if (!result || result->kind != TYPE_POINTER)
		return is_named_after_malloc(dwarf_diename(&function.die));
	target = type_target(types, result);
	if (!die_follow(&result->entry.die, DW_AT_type, &pointee) && takes_size(types, function))
		return true;
	return (!target || type_is_byte(target)) &&
	       sounds_like_allocator(dwarf_diename(&function.die));
}

/* Of a method, its class; in either case without template arguments. */
static char *short_name_of(struct entry function)
{
	struct debug *debug = function.unit->debug;
	Dwarf_Die scope, *named = &function.die;
	g_autofree char *name = NULL;

	if (scope_of(debug, named, &scope) && tag_is_record(dwarf_tag(&scope)))
		named = &scope;
	name = function.unit->language == LANGUAGE_CXX ? scoped_name(debug, named) :
							 g_strdup(dwarf_diename(named) ?: "");
	return name_tidy(name);
}

static void pass_over(struct walk *walk, char *name)
{
	name[strcspn(name, "<(")] = '\0';
	g_free(walk->through);
	walk->through = name;
}

static void take_element(struct walk *walk, struct entry function, bool is_hash_table)
{
	Dwarf_Die scope, abstract = function.die, declaration = declaration_of(function.die);
	struct entry type = function;

	die_follow(&abstract, DW_AT_abstract_origin, &abstract);
	if (die_template_argument(&abstract, "T", &type.die) ||
	    die_template_argument(&declaration, "T", &type.die) ||
	    (scope_of(function.unit->debug, &function.die, &scope) &&
	     die_template_argument(&scope, "T", &type.die))) {
		walk->origin.element = type_element(type_from(&walk->flows->types, type));
		walk->origin.is_hash_table = is_hash_table;
	}
}

/*
 * The compiler merges the copies of a generic function that come out alike, and keeps the type of
 * one. So the outermost of the collection's own calls counts, which is inlined in the user's code.
 */
static void find_rust_element(struct walk *walk, struct entry function)
{
	g_autofree char *name = scoped_name(function.unit->debug, &function.die);
	bool is_last = HAS_PREFIX(name, "alloc::vec::", "alloc::boxed::");
	bool is_hash_table = HAS_PREFIX(name, "hashbrown::raw::RawTable<");

	if (is_last || is_hash_table || HAS_PREFIX(name, "alloc::raw_vec::RawVec<"))
		take_element(walk, function, is_hash_table);
	if (is_last)
		walk->in_allocator = false;
	else
		walk->in_allocator =
			HAS_PREFIX(name, "alloc::alloc::", "alloc::raw_vec::", "hashbrown::raw::",
				   "core::alloc::", "core::result::", "std::alloc::", "std::sys::",
				   "__rust");
}

static bool is_allocate_method(struct entry function)
{
	Dwarf_Die scope;

	return !g_strcmp0(dwarf_diename(&function.die), "allocate") &&
	       scope_of(function.unit->debug, &function.die, &scope) &&
	       tag_is_record(dwarf_tag(&scope)) && sounds_like_allocator(dwarf_diename(&scope));
}

/* An allocator's allocate() returns a pointer to the type that it is for. */
static void find_element(struct walk *walk, struct entry function)
{
	struct types *types = &walk->flows->types;
	struct type *result;

	if (function.unit->language == LANGUAGE_RUST) {
		find_rust_element(walk, function);
		return;
	}
	result = is_allocate_method(function) ? type_of(types, function) : NULL;
	if (result && result->kind == TYPE_POINTER)
		walk->origin.element = type_target(types, result);
	walk->in_allocator = !walk->origin.element && is_wrapper(types, function);
}

/* The functions that rustc adds around its allocator have no file, or a made-up one. */
static bool is_library_frame(const struct frame *frame, const struct entry *function)
{
	if (function->unit->language == LANGUAGE_RUST &&
	    (!frame->path || HAS_PREFIX(frame->path, "library/") ||
	     !g_str_has_suffix(frame->path, ".rs")))
		return true;
	return frame->path && is_library_source(frame->path);
}

static void end_at(struct walk *walk, const char *preposition, const char *place)
{
	walk->origin.name = g_strdup_printf("%s %s %s", walk->through ?: "heap", preposition,
					    place);
}

static void end_at_line(struct walk *walk, const struct frame *frame)
{
	g_autofree char *site = g_strdup_printf("%s:%u", frame->path, frame->line);
	const char *slash = strrchr(site, '/');

	end_at(walk, "at", slash ? slash + 1 : site);
	walk->origin.site = g_steal_pointer(&site);
}

/* Without a line, the offset of the call tells one site of a function from another. */
static void end_at_code(struct walk *walk, struct code code)
{
	const struct symbol *function = code_function(code);
	g_autofree char *name = function ? symbol_name(function) : NULL;
	g_autofree char *place = NULL;
	__u64 address = code.offset;

	code_image(code, &address);
	place = g_strdup_printf("%s+%#llx", name ?: binary_short_name(code.binary),
				address + 1 - (function ? function->span.from : 0));
	end_at(walk, "in", place);
}

static void visit_symbol(struct walk *walk, struct code code)
{
	const struct symbol *function = code_function(code);
	char *name = function ? symbol_name(function) : NULL;
	bool is_plumbing = name && (sounds_like_allocator(name) ||
				    HAS_PREFIX(name, "std::", "core::", "hashbrown::"));

	/* The library has the code of std::string, and as a rule no DWARF. */
	if (name && walk->in_allocator && HAS_PREFIX(name, "std::string::"))
		walk->origin.element = type_make(&walk->flows->types, TYPE_INTEGER, 1, "char");
	if (name && HAS_PREFIX(name, "std::string::"))
		name[strlen("std::string")] = '\0';
	if (!is_plumbing && !is_installed_library(code.binary))
		end_at_code(walk, code);
	else if (name)
		pass_over(walk, g_steal_pointer(&name));
	walk->in_allocator &= is_plumbing && !walk->origin.element;
	g_free(name);
}

static void visit(struct walk *walk, struct code code)
{
	struct frame frames[MAX_FRAMES];
	struct entry function;
	__u64 address;
	struct image *image = is_runtime(code.binary) ? NULL : code_image(code, &address);
	size_t count = image ? debug_frames_at(debug_of(image), address, frames) : 0;

	if (is_operator_new(code))
		return;
	if (!count) {
		visit_symbol(walk, code);
		return;
	}
	function.unit = debug_unit_at(debug_of(image), address);
	for (const struct frame *frame = frames; frame < frames + count && !walk->origin.name;
	     frame++) {
		function.die = frame->function;
		if (walk->in_allocator)
			find_element(walk, function);
		if (is_installed_library(code.binary) || is_library_frame(frame, &function) ||
		    is_wrapper(&walk->flows->types, function))
			pass_over(walk, short_name_of(function));
		else if (frame->path && frame->line)
			end_at_line(walk, frame);
		else
			end_at_code(walk, code);
	}
}

struct origin origin_of(struct flows *flows, const struct site *site)
{
	struct walk walk = { flows, .in_allocator = !site->label };

	for (size_t i = 0; i < site->nr_frames && !walk.origin.name; i++) {
		if (!walk.stranger && !is_runtime(site->frames[i].binary))
			walk.stranger = &site->frames[i];
		visit(&walk, site->frames[i]);
	}
	g_clear_pointer(&walk.through, g_free);
	if (site->label) {
		g_free(walk.origin.name);
		walk.origin.name = g_strdup(site->label);
	} else if (!walk.origin.name && site->nr_frames) {
		end_at_code(&walk, *(walk.stranger ?: site->frames));
	}
	return walk.origin;
}

bool origin_hints(struct flows *flows, const struct site *site, GArray *hints)
{
	bool is_direct = true;

	for (size_t i = 0; i < site->nr_frames && !site->label; i++) {
		struct entry function;
		__u64 address;
		struct image *image = code_image(site->frames[i], &address);

		if (is_operator_new(site->frames[i]))
			continue;
		if (!image || !debug_function_at(debug_of(image), address, &function))
			return false;
		if (!is_wrapper(&flows->types, function)) {
			flows_hints(flows, site->frames[i], hints);
			return is_direct;
		}
		is_direct = false;
	}
	return false;
}
