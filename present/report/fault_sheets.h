/* A sheet for each fault, with what a vendor asks for. */
#pragma once

#include "judge/accept/accept.h"

void fb_write_fault_sheets(const fb_acceptance *acceptance, fb_document *doc);
