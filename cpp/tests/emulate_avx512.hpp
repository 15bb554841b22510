// Included ahead of the AVX-512 kernels, this gives them SIMDe's intrinsics, which run on AVX2.
#pragma once

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

// SIMDe 0.7 gives this alias the wrong parameters, and lacks the two conversions.
#undef _mm512_madd_epi16
#define _mm512_madd_epi16(a, b) simde_mm512_madd_epi16(a, b)
#undef _mm512_cvtepi16_epi32
#define _mm512_cvtepi16_epi32(a) __m512i(__builtin_convertvector(__v16hi(a), __v16si))
#undef _mm512_cvtepi32_ps
#define _mm512_cvtepi32_ps(a) __builtin_convertvector(__v16si(a), __m512)
#undef _mm512_rsqrt14_ps
#define _mm512_rsqrt14_ps(a) (1.0001F / _mm512_sqrt_ps(a))
