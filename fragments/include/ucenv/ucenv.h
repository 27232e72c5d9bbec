// The name under which older LuNA programs include <ucenv.h>.
#pragma once

#include "../ucenv.h"
