#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The lint's check of links accepts what GitHub follows, and refuses what it does not.
# shellcheck disable=SC2016 # Markdown's backticks
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

mkdir docs
printf '%s\n' '# Top' '## The `--by` key, and [more](../page.md)' '## Twice' '## Twice' \
	'```sh' '# comment' '```' >docs/other.md

# page_with LINE...: checks a page that has them from its second line on.
page_with() {
	printf '%s\n' '# Here' "$@" >page.md
	"$TOP/scripts/check-links" page.md docs/other.md
}

check "files and headings are found" page_with '[a](docs/other.md) [b](#here) [c](docs)' \
	'[d](docs/other.md#the---by-key-and-more) [e](docs/other.md#twice-1)'
check "code and other sites are left alone" page_with '`[a](gone)` [b](https://example.org/#c)' \
	'```' '[d](gone)' '```'
for link in '[a](gone.md)' '![a](gone.png)' '[a]: gone.md' '[a](#here) [`b`](other.md)'; do
	check_refused "$link is refused" '^page.md:2: .*no such file' page_with "$link"
done
for target in '#top' docs/other.md#{here,Top,comment,twice-2}; do
	check_refused "$target is refused" '^page.md:2: .*no such heading' page_with "[a]($target)"
done

check "the manual's links hold" "$TOP/scripts/check-links" "$TOP"/*.md "$TOP"/docs/*.md
