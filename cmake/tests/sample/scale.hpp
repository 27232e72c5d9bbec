#pragma once

inline constexpr long kScale = 1;
