#pragma once

#include "hogscan/detector.hpp"
#include "hogscan/error.hpp"
#include "hogscan/limits.hpp"
#include "hogscan/runtime.hpp"
