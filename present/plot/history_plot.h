/* A history on a date axis. */
#pragma once

#include "judge/history/history.h"
#include "present/plot/chart.h"

/* A panel for each of at most `most` tracks, those that changed first, at the size that changed
 * most. Returns how many tracks are left out. */
size_t fb_add_history_panels(fb_chart *chart, const fb_history *history, size_t most);
