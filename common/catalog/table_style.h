/* The columns and headings of the table that a run prints. */
#pragma once

#include "catalog/settings.h"

fb_style fb_style_for(const fb_settings *settings, fb_variant variant, int ranks);
