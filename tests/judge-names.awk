# Usage: awk -f judge-names.awk LOG SAMPLES
#
# Holds the names of samples against what a program has logged with tests/fixtures/named/log.h. A
# sample is a line of time, address, object, site, type and field, with tabs between them. Prints the
# wrong names, and then the counts of: samples judged, objects given, types given, names that are
# wrong, and types that are only a part of the outermost.

BEGIN { FS = "\t" }

function number(text, i, value) {
	for (i = 3; i <= length(text); i++)
		value = value * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
	return value
}

function matches(text, pattern) {
	return text ~ "^(" pattern ")$"
}

# A range is listed under each page that it touches.
function range_at(address, list, count) {
	for (count = split(on_page[sprintf("%.0f", int(address / 4096))], list, " "); count; count--) {
		if (address >= start[list[count]] && address < end[list[count]])
			return list[count]
	}
}

function field_at(type, offset, i) {
	for (i = 1; i <= nr_fields[type]; i++) {
		if (offset >= field_start[type, i] && offset < field_end[type, i])
			return field_path[type, i]
	}
}

# Without the block, code that was passed a member or a base knows only that.
function is_part(given, truth) {
	return truth == "*" || (truth != "" && (given == "" || given == truth ||
		substr(truth, length(truth) - length(given)) == "." given))
}

function verdict(range, truth) {
	if ($3 != "" && !matches($3, object[range]))
		return "wrong"
	if ($4 != "" && $4 !~ ":" line[range] "$")
		return "wrong"
	if ($5 == "" || (matches($5, type[range]) && ($6 == truth || truth == "*")))
		return "right"
	return $3 == "" && !matches($5, type[range]) && is_part($6, truth) ? "part" : "wrong"
}

NR == FNR && $1 == "range" {
	start[NR] = $2; end[NR] = $2 + $3; size[NR] = $4; type[NR] = $5; object[NR] = $6; line[NR] = $7
	for (page = int($2 / 4096); page * 4096 < end[NR]; page++)
		on_page[sprintf("%.0f", page)] = on_page[sprintf("%.0f", page)] " " NR
}
NR == FNR && $1 == "field" {
	i = ++nr_fields[$2]
	field_start[$2, i] = $3; field_end[$2, i] = $3 + $4; field_path[$2, i] = $5
}
NR == FNR { time[$1] = $2; next }

$1 >= time["begin"] && $1 < time["end"] && (range = range_at(address = number($2))) {
	truth = field_at(type[range], (address - start[range]) % size[range])
	count[said = verdict(range, truth)]++
	judged++; objects += $3 != ""; types += $5 != ""
	if (said == "wrong" || $5 == "")
		faults[said ": " $3 " | " $4 " | " $5 " | " $6 " for " type[range] " | " truth]++
}

END {
	for (fault in faults)
		print "# " faults[fault] " " (fault ~ /^wrong/ ? fault : "no type" substr(fault, 6))
	print judged + 0, objects + 0, types + 0, count["wrong"] + 0, count["part"] + 0
}
