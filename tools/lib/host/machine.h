/* SPDX-License-Identifier: GPL-2.0 */
#include "base/clocks.h"
#include "lib/names.h"
