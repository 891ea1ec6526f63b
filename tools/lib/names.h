/* SPDX-License-Identifier: GPL-2.0 */
/* The former names, until every caller has the public ones. */
#include "base/enums.h"
#define event_name    addrtrace_event_name
#define level_name    addrtrace_level_name
#define op_name	      addrtrace_op_name
#define backend_name  addrtrace_backend_name
#define unit_name     addrtrace_unit_name
#define target_name   addrtrace_target_name
#define end_name      addrtrace_end_name
#define sideband_name addrtrace_sideband_name
#define field_name    addrtrace_field_name
#define flag_name     addrtrace_flag_name
#define halted_name   addrtrace_halted_name
#define lost_name     addrtrace_lost_name
#define thinning_name addrtrace_thinning_name
