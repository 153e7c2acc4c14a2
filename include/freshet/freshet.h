/* Freshet: stream processing on Vulkan. This header includes all but the ready-made stages of ops.h. */
#ifndef FRESHET_FRESHET_H
#define FRESHET_FRESHET_H

#include <freshet/collective.h>
#include <freshet/core.h>
#include <freshet/device.h>
#include <freshet/graph.h>
#include <freshet/program.h>
#include <freshet/team.h>
#include <freshet/view.h>

#endif
