/* Everything that a test is written with. docs/writing-a-test.md is the guide. */
#ifndef FENCEPOST_H
#define FENCEPOST_H

#include "basics.h"
#include "buffers.h"
#include "choices.h"
#include "comms.h"
#include "datatypes.h"
#include "epochs.h"
#include "graphs.h"
#include "observations.h"
#include "reductions.h"
#include "script.h"
#include "test.h"
#include "windows.h"

#endif
