/* Ranking devices, and finding the one that a user asked for. */
#pragma once

#include <freshet/device.h>

/* Sorts best first, equals in the driver's order, and sets each one's index. */
void fr_rank_devices(fr_device_info **devices, int count);
/* `select` is as in fr_device_desc. A failure lists the devices. */
fr_status fr_select_device(fr_device_info *const *ranked, int count, const char *select, int *index,
                           fr_error *error);
