// SPDX-License-Identifier: GPL-2.0
/* Names read as the source spells them, and fit the room that they are given. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "base/words.h"
#include "names/image.h"
#include "names/spelling.h"

#define STRING "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"

/* A name that has no second spelling is to stay as it is. */
struct spelling {
	const char *given;
	const char *expected;
};

static void types(void **state G_GNUC_UNUSED)
{
	static const struct spelling cases[] = {
		{ STRING, "std::string" },
		{ "std::vector<long unsigned int, std::allocator<long unsigned int> >",
		  "std::vector<unsigned long>" },
		{ "std::map<" STRING ", int, std::less<" STRING
		  " >, std::allocator<std::pair<const " STRING ", int> > >::at(" STRING " const&)",
		  "std::map<std::string, int>::at(std::string const&)" },
		{ "std::__1::unique_ptr<A[], std::__1::default_delete<A[]> >",
		  "std::unique_ptr<A[]>" },
		{ "std::unordered_set<int, Hash, std::equal_to<int>, std::allocator<int> >",
		  "std::unordered_set<int, Hash>" },
		{ "std::basic_ostream<wchar_t, std::char_traits<wchar_t> >", "std::wostream" },
		{ "name[abi:cxx11](long int, long integer)", "name(long, long integer)" },
		{ "alloc::vec::Vec<u8, alloc::alloc::Global>", "alloc::vec::Vec<u8>" },
		{ "HashMap<(u8, u8), fn(u8, u8) -> u8, std::hash::random::RandomState>",
		  "HashMap<(u8, u8), fn(u8, u8) -> u8>" },
		{ "orders::total::h0123456789abcdef", "orders::total" },
		{ "with_capacity_in<u8, alloc::alloc::Global>" },
		{ "std::set<int, std::less<void>>" },
		{ "std::pair<int, std::allocator<int>>" },
		{ "mine::vector<int, std::allocator<int>>" },
		{ "bool operator< <A>(A, A)" },
		{ "A<((1)>(2))>::operator>>(int)" },
		{ "a<b>>c<d(" },
		{ "" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *tidy = name_tidy(cases[i].given);

		assert_string_equal(tidy, cases[i].expected ?: cases[i].given);
	}
}

static void symbols(void **state G_GNUC_UNUSED)
{
	static const struct spelling cases[] = {
		{ "scan.constprop.0.isra.0", "scan" },
		{ "scan.part.3.cold", "scan" },
		{ "table.0.lto_priv.1", "table" },
		{ "counter.0", "counter" },
		{ "_Z4scanPi.cold", "scan(int*)" },
		{ "_ZNSt6vectorIiSaIiEE9push_backERKi.isra.0",
		  "std::vector<int>::push_back(int const&)" },
		{ "_ZN4core3ptr25drop_in_place$LT$a..B$GT$17h0123456789abcdefE.llvm.42",
		  "core::ptr::drop_in_place<a::B>" },
		{ "__grid_MOD_relax", "grid::relax" },
		{ "MAIN__._omp_fn.0", "main program" },
		{ "main.init.0" },
		{ "__libc_start_main" },
		{ ".cold" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *name = symbol_name(&(struct symbol){ .name = cases[i].given });

		assert_string_equal(name, cases[i].expected ?: cases[i].given);
	}
}

/* Each spelling is what the first becomes when the one before it is a column too long. */
static void expect_steps(const char *const *steps)
{
	for (size_t i = 1; steps[i]; i++) {
		g_autofree char *shorter = name_shorten(steps[0], strlen(steps[i - 1]) - 1);

		assert_string_equal(shorter, steps[i]);
	}
}

static void shortening(void **state G_GNUC_UNUSED)
{
	expect_steps((const char *[]){
		"void shop::Cart<std::pair<int, long>>::add<Item>(Item&)",
		"void shop::Cart<std::pair<..>>::add<Item>(Item&)",
		"void shop::Cart<..>::add<..>(Item&)", "void shop::Cart<..>::add<..>(..)",
		"shop::Cart<..>::add<..>(..)", "..Cart<..>::add<..>(..)", "..add<..>(..)", NULL });
	expect_steps((const char *[]){ "<vec::Vec<Order> as ops::Drop>::drop",
				       "<vec::Vec<..> as ops::Drop>::drop",
				       "<Vec<..> as Drop>::drop", "..drop", NULL });
	expect_steps((const char *[]){ "(anonymous namespace)::run(long)",
				       "(anonymous namespace)::run(..)", "..run(..)", NULL });
	expect_steps((const char *[]){ "plain_function", "plain_funct..", NULL });
}

static void any_text(void **state G_GNUC_UNUSED)
{
	static const char *const pieces[] = {
		"<", ">", "(", ")", "[", "]", "::", ",", " ", "operator", "->", "std::set", "字",
	};
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 3000; round++) {
		g_autoptr(GString) name = g_string_new(NULL);
		g_autofree char *tidy = NULL, *shorter = NULL;
		size_t width = g_rand_int_range(random, 2, 40);

		for (int i = 0; i < round % 50; i++)
			g_string_append(name, round % 7 ? "" : "a<");
		for (int i = 0; i < round % 90; i++)
			g_string_append(name,
					pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
		tidy = name_tidy(name->str);
		shorter = name_shorten(name->str, width);
		assert_true(g_utf8_validate(tidy, -1, NULL) && g_utf8_validate(shorter, -1, NULL));
		assert_in_range(display_width(shorter), 0, width);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(types),
		cmocka_unit_test(symbols),
		cmocka_unit_test(shortening),
		cmocka_unit_test(any_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
