/* The switches and nodes as inline SVG, with the suspects marked. */
#pragma once

#include "judge/accept/accept.h"

/* Nothing unless a rail's leaves are known. */
void fb_write_fabric_picture(const fb_acceptance *acceptance, fb_document *doc);
