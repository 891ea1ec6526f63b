// SPDX-License-Identifier: GPL-2.0
/*
 * Intel has two kinds of event. A plain one counts every access of its kind, but says nothing more
 * of it. Load latency tells level, latency, TLB and lock, but follows only a random few loads at a
 * time. So "loads" and a minimum latency use the second, "full" uses both, and every other event
 * the first wherever the core has one, which keeps its totals, and the balance of loads and stores,
 * true.
 */
#include "pmu/intel/plan.h"
#include "sampling/filter.h"

/* The least that the threshold register takes. Every load is slower. */
#define MIN_LATENCY_THRESHOLD 3

/* What writing a record stalls the core for (Akiyama and Hirofuchi, 2017: 200 to 300 ns). */
#define ASSIST_NS 200

/* docs/performance.md has the arithmetic. */
#define DEFAULT_ACCESS_PERIOD  25000
#define DEFAULT_TRACKED_PERIOD 4000
#define DEFAULT_MISS_PERIOD    2500
#define DEFAULT_RARE_PERIOD    600

/* As on the newest cores in the table. selftest shows whether it holds. */
#define UNLISTED_EXACT_COUNTERS 0x3

/* Records that only serve to weigh others can be sparse. */
#define WEIGHING_SHIFT 4

static const struct period_limits limits = {
	64, S32_MAX, "on this processor the period goes from 64 to 2147483647 events"
};

static const struct pebs_layout layouts[] = {
	[1] = { .words = 22, .ip = 1, .counters = 18, .memory = 19 },
	[2] = { .words = 24, .ip = 22, .counters = 18, .memory = 19 },
	[3] = { .words = 25, .ip = 22, .counters = 18, .memory = 19, .tsc = 24 },
	[4] = PEBS_ADAPTIVE_LAYOUT,
};

#define LOAD	 ADDRTRACE_SAMPLE_LOAD
#define STORE	 ADDRTRACE_SAMPLE_STORE
#define TLB_MISS (ADDRTRACE_SAMPLE_HAS_TLB | ADDRTRACE_SAMPLE_TLB_MISS)

/* The plain events behind each portable one, and what they imply of their samples. */
static const struct recipe {
	enum pebs_event loads;
	enum pebs_event stores;
	struct pebs_source load;
	u32 default_period;
} recipes[ADDRTRACE_EVENT_COUNT] = {
	[ADDRTRACE_EVENT_MEM] = { PEBS_LOADS, PEBS_STORES, {}, DEFAULT_ACCESS_PERIOD },
	[ADDRTRACE_EVENT_LOADS] = { PEBS_LOADS, PEBS_NO_EVENT, {}, DEFAULT_ACCESS_PERIOD },
	[ADDRTRACE_EVENT_STORES] = { PEBS_NO_EVENT, PEBS_STORES, {}, DEFAULT_ACCESS_PERIOD },
	[ADDRTRACE_EVENT_L1_MISS] = { PEBS_L1_MISS,
				      PEBS_NO_EVENT,
				      { ADDRTRACE_LEVEL_L1_MISS },
				      DEFAULT_MISS_PERIOD },
	[ADDRTRACE_EVENT_L2_HIT] = { PEBS_L2_HIT,
				     PEBS_NO_EVENT,
				     { ADDRTRACE_LEVEL_L2 },
				     DEFAULT_MISS_PERIOD },
	[ADDRTRACE_EVENT_L2_MISS] = { PEBS_L2_MISS,
				      PEBS_NO_EVENT,
				      { ADDRTRACE_LEVEL_L2_MISS },
				      DEFAULT_RARE_PERIOD },
	[ADDRTRACE_EVENT_L3_MISS] = { PEBS_L3_MISS,
				      PEBS_NO_EVENT,
				      { ADDRTRACE_LEVEL_L3_MISS },
				      DEFAULT_RARE_PERIOD },
	[ADDRTRACE_EVENT_TLB_MISS] = { PEBS_TLB_MISS_LOADS,
				       PEBS_TLB_MISS_STORES,
				       { .flags = TLB_MISS },
				       DEFAULT_RARE_PERIOD },
	[ADDRTRACE_EVENT_RAW] = { PEBS_NO_EVENT, PEBS_NO_EVENT, {}, DEFAULT_ACCESS_PERIOD },
	[ADDRTRACE_EVENT_FULL] = { PEBS_LOADS, PEBS_STORES, {}, DEFAULT_ACCESS_PERIOD },
};

static const struct pebs_source never_kept = { LEVEL_NEVER_KEPT };

/* For records that hold nothing but addresses: all mean @source. */
static struct pebs_decoder fixed_decoder(const struct pebs_source *source, u16 flags)
{
	return (struct pebs_decoder){ .encoding.sources = source, .flags = flags };
}

static struct pebs_decoder encoded_decoder(const struct pebs_encoding *encoding, u16 flags)
{
	return (struct pebs_decoder){
		.encoding = *encoding,
		.flags = flags | (encoding->tlb_miss_bit ? ADDRTRACE_SAMPLE_HAS_TLB : 0) |
			 (encoding->locked_bit ? ADDRTRACE_SAMPLE_HAS_LOCKED : 0) |
			 (encoding->latency_mask ? ADDRTRACE_SAMPLE_HAS_LATENCY : 0),
	};
}

static void add_counter(struct pebs_program *program, u16 code, struct pebs_decoder decoder)
{
	program->codes[program->counters] = code;
	program->decoders[BIT(program->counters++)] = decoder;
}

static void add_load_latency(struct pebs_program *program, const struct intel_core *core,
			     u32 min_latency, u16 flags)
{
	program->latency_counter = program->counters;
	add_counter(program, core->codes[PEBS_LOAD_LATENCY],
		    encoded_decoder(core->load_encoding, LOAD | flags));
	program->helper = core->latency_helper;
	/* Only loads above the threshold count. */
	program->latency_threshold = max(min_latency, MIN_LATENCY_THRESHOLD + 1U) - 1;
}

static bool has_plain_events(const struct intel_core *core, const struct recipe *recipe)
{
	bool loads = recipe->loads != PEBS_NO_EVENT, stores = recipe->stores != PEBS_NO_EVENT;

	return (!loads || core->codes[recipe->loads]) && (!stores || core->codes[recipe->stores]) &&
	       !(loads && stores && (core->traits & CORE_ONE_COUNTER));
}

static void use_plain_events(struct pebs_program *program, const struct intel_core *core,
			     const struct recipe *recipe)
{
	if (recipe->loads != PEBS_NO_EVENT)
		add_counter(program, core->codes[recipe->loads],
			    fixed_decoder(&recipe->load, LOAD));
	if (recipe->stores == PEBS_NO_EVENT)
		return;
	add_counter(program, core->codes[recipe->stores],
		    core->store_encoding ?
			    encoded_decoder(core->store_encoding, STORE | recipe->load.flags) :
			    fixed_decoder(&recipe->load, STORE));
}

static int add_details(struct pebs_program *program, const struct intel_core *core,
		       struct refusal *refusal)
{
	if (!core->load_encoding)
		return at_refuse_unsupported(
			refusal, EVENT, "this core tells no level or latency of a load; use mem");
	add_load_latency(program, core, 0, ADDRTRACE_SAMPLE_DETAIL);
	program->weighing = WEIGH_DETAILS;
	return 0;
}

/*
 * Under a minimum latency no counter has all the loads that could have been tracked. And before
 * format 3, the records of the two counters cannot always be told apart.
 */
static void add_weighing(struct pebs_program *program, const struct intel_core *core,
			 const struct addrtrace_config *config)
{
	if (config->min_latency || program->format < FORMAT_FIRST_TSC ||
	    !has_plain_events(core, &recipes[ADDRTRACE_EVENT_LOADS]))
		return;
	program->load_counter = program->counters;
	program->shifts[program->counters] = WEIGHING_SHIFT;
	add_counter(program, core->codes[PEBS_LOADS], fixed_decoder(&never_kept, 0));
	program->weighing = WEIGH_SAMPLES;
}

/* The session's filter then picks the event's loads by what the records say. */
static int use_load_latency(struct pebs_program *program, const struct intel_core *core,
			    const struct addrtrace_config *config, struct refusal *refusal)
{
	if (config->min_latency && !core->load_encoding)
		return at_refuse_unsupported(
			refusal, MIN_LATENCY,
			"this core does not measure load latency; trace without a minimum");
	if (config->event == ADDRTRACE_EVENT_STORES)
		return at_refuse_unsupported(refusal, EVENT,
					     "this core records no store addresses; use loads");
	if (recipes[config->event].stores == PEBS_STORES && !config->min_latency)
		return at_refuse_unsupported(
			refusal, EVENT,
			"this core cannot sample loads and stores at once; use loads or stores");
	if (!core->load_encoding ||
	    (config->event == ADDRTRACE_EVENT_TLB_MISS && !core->load_encoding->tlb_miss_bit))
		return at_refuse_unsupported(
			refusal, EVENT,
			"this core cannot sample that event with addresses; see 'addrtrace list'");
	add_load_latency(program, core, config->min_latency, 0);
	add_weighing(program, core, config);
	return 0;
}

static int choose_events(struct pebs_program *program, const struct intel_core *core,
			 const struct addrtrace_config *config, struct refusal *refusal)
{
	const struct recipe *recipe = &recipes[config->event];

	if (config->event == ADDRTRACE_EVENT_RAW) {
		add_counter(program, config->raw_event, fixed_decoder(&recipe->load, 0));
		return 0;
	}
	if (!core)
		return at_refuse_unsupported(
			refusal, EVENT,
			"this core is newer than the event table; give a code, such as raw:0x81d0 for loads");
	if (config->min_latency || !has_plain_events(core, recipe) ||
	    (config->event == ADDRTRACE_EVENT_LOADS && core->load_encoding))
		return use_load_latency(program, core, config, refusal);
	use_plain_events(program, core, recipe);
	return config->event == ADDRTRACE_EVENT_FULL ? add_details(program, core, refusal) : 0;
}

/*
 * From format 3 on, a record names several counters if one instruction has served them all. It is
 * then a sample of the plain events, which keep the totals. Before that, a record holds a mere
 * snapshot of the overflow bits, and if that names several counters or none, the address is still
 * good but its direction is unknown.
 */
static struct pebs_decoder mixed_decoder(const struct pebs_program *program,
					 const struct recipe *recipe, unsigned int set)
{
	u16 flags = (set & SET_FIRST ? LOAD : 0) | (set & SET_SECOND ? STORE : 0);

	if (program->counters == 1 || program->weighing == WEIGH_SAMPLES)
		return program->decoders[SET_FIRST];
	return fixed_decoder(&recipe->load, program->format >= FORMAT_FIRST_TSC ? flags : 0);
}

static void complete_decoders(struct pebs_program *program, const struct recipe *recipe)
{
	struct pebs_decoder *decoders = program->decoders;
	int i;

	for (i = 0; i < COUNTER_SETS; i++)
		if (!decoders[i].encoding.sources)
			decoders[i] = mixed_decoder(program, recipe, i);
	/* Such a record is another event's, which has come and gone since the last drain. */
	if (program->format >= FORMAT_FIRST_TSC)
		decoders[SET_EMPTY] = fixed_decoder(&never_kept, 0);
	if (program->format < FORMAT_FIRST_EXACT_IP)
		for (i = 0; i < COUNTER_SETS; i++)
			decoders[i].flags |= ADDRTRACE_SAMPLE_IP_NEXT;
}

int at_pebs_program(const struct cpu_facts *facts, const struct addrtrace_config *config,
		    struct pebs_program *program, struct refusal *refusal)
{
	unsigned int format = PEBS_FORMAT(facts->perf_capabilities);
	const struct intel_core *core = at_intel_core(facts);
	int error;

	if (format < FORMAT_FIRST_ADDRESS)
		return at_refuse_verdict(refusal, ADDRTRACE_VERDICT_NO_DATA_ADDRESS);
	*program = (struct pebs_program){
		.layout = layouts[min_t(unsigned int, format, FORMAT_FIRST_ADAPTIVE)],
		.format = format,
		.exact_counters = core ? core->exact_counters : UNLISTED_EXACT_COUNTERS,
	};
	error = choose_events(program, core, config, refusal);
	if (!error)
		complete_decoders(program, &recipes[config->event]);
	return error;
}

static u32 decoder_fields(const struct pebs_decoder *decoder)
{
	const struct pebs_encoding *encoding = &decoder->encoding;
	u16 flags = decoder->flags | encoding->sources->flags;
	u32 fields = flags & (LOAD | STORE) ? ADDRTRACE_FIELD_OP : 0;

	if (encoding->sources == &never_kept)
		return 0;
	if (flags & ADDRTRACE_SAMPLE_DETAIL)
		fields |= ADDRTRACE_FIELD_DETAIL;
	if (encoding->sources->level)
		fields |= flags & LOAD ? ADDRTRACE_FIELD_LOAD_LEVEL : ADDRTRACE_FIELD_STORE_LEVEL;
	if (flags & ADDRTRACE_SAMPLE_HAS_LATENCY)
		fields |= ADDRTRACE_FIELD_LATENCY | ADDRTRACE_FIELD_REMOTE | ADDRTRACE_FIELD_HITM;
	if (flags & ADDRTRACE_SAMPLE_HAS_TLB)
		fields |= ADDRTRACE_FIELD_TLB;
	if (flags & ADDRTRACE_SAMPLE_HAS_LOCKED)
		fields |= ADDRTRACE_FIELD_LOCKED;
	return fields;
}

static u32 fields(const struct pebs_program *program, const struct addrtrace_config *config)
{
	u32 fields = 0;
	unsigned int i;

	for (i = 0; i < program->counters; i++)
		fields |= decoder_fields(&program->decoders[BIT(i)]);
	if (program->format >= FORMAT_FIRST_EXACT_IP)
		fields |= ADDRTRACE_FIELD_EXACT_IP;
	if (program->layout.tsc)
		fields |= ADDRTRACE_FIELD_EXACT_TIME;
	if (config->flags & ADDRTRACE_FLAG_PHYS)
		fields |= ADDRTRACE_FIELD_PADDR | ADDRTRACE_FIELD_PAGE_SIZE;
	return fields;
}

/* Is every sample one of the few loads that load latency tracks? */
static bool only_tracks(const struct pebs_program *program)
{
	return program->latency_threshold && program->weighing != WEIGH_DETAILS;
}

static enum addrtrace_unit unit(const struct pebs_program *program)
{
	if (program->weighing == WEIGH_SAMPLES)
		return ADDRTRACE_UNIT_WEIGHED_LOADS;
	return only_tracks(program) ? ADDRTRACE_UNIT_TRACKED_LOADS : ADDRTRACE_UNIT_EVENTS;
}

static const char *method(const struct pebs_program *program)
{
	if (program->weighing == WEIGH_DETAILS)
		return "PEBS events for loads, stores and load latency";
	if (only_tracks(program))
		return "PEBS load latency, filtered in the NMI";
	return program->counters == 1 ? "PEBS event" : "PEBS events for loads and for stores";
}

int at_pebs_plan(const struct cpu_facts *facts, const struct addrtrace_config *config,
		 struct plan *plan, struct refusal *refusal)
{
	struct pebs_program program;
	u32 period;
	int error;

	error = at_pebs_program(facts, config, &program, refusal);
	if (error)
		return error;
	period = only_tracks(&program) ? DEFAULT_TRACKED_PERIOD :
					 recipes[config->event].default_period;
	*plan = (struct plan){
		.method = method(&program),
		.limits = &limits,
		.unit = unit(&program),
		.period = config->period ?: period,
		.fields = fields(&program, config),
		.sample_cost_ns = ASSIST_NS,
		.batched = true,
		.needs_stable_mappings = (config->flags & ADDRTRACE_FLAG_PHYS) ||
					 !program.layout.tsc,
	};
	return 0;
}
