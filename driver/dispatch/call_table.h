/* Turns an API's calls.def into typed functions that go through the dispatcher. Its rows are
 *     CALL(result type, name, Failing, argument types...)
 *     VOID(name, argument types...)        for a GL call with no result
 * A header includes the table with CALL as DECLARE_CALL, and one source file with DEFINE_CALL. */
#pragma once

#include "driver/dispatch/call_counts.h"
#include "driver/dispatch/dispatch.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define EACH_0(f)
#define EACH_1(f, A) EACH_0(f) f(0, A)
#define EACH_2(f, A, B) EACH_1(f, A) f(1, B)
#define EACH_3(f, A, B, C) EACH_2(f, A, B) f(2, C)
#define EACH_4(f, A, B, C, D) EACH_3(f, A, B, C) f(3, D)
#define EACH_5(f, A, B, C, D, E) EACH_4(f, A, B, C, D) f(4, E)
#define EACH_6(f, A, B, C, D, E, F) EACH_5(f, A, B, C, D, E) f(5, F)
#define EACH_7(f, A, B, C, D, E, F, G) EACH_6(f, A, B, C, D, E, F) f(6, G)
#define EACH_8(f, A, B, C, D, E, F, G, H) EACH_7(f, A, B, C, D, E, F, G) f(7, H)
#define EACH_9(f, A, B, C, D, E, F, G, H, I) EACH_8(f, A, B, C, D, E, F, G, H) f(8, I)
#define EACH_10(f, A, B, C, D, E, F, G, H, I, J) EACH_9(f, A, B, C, D, E, F, G, H, I) f(9, J)
#define EACH_11(f, A, B, C, D, E, F, G, H, I, J, K)                                                \
    EACH_10(f, A, B, C, D, E, F, G, H, I, J) f(10, K)
#define EACH_12(f, A, B, C, D, E, F, G, H, I, J, K, L)                                             \
    EACH_11(f, A, B, C, D, E, F, G, H, I, J, K) f(11, L)
#define EACH_13(f, A, B, C, D, E, F, G, H, I, J, K, L, M)                                          \
    EACH_12(f, A, B, C, D, E, F, G, H, I, J, K, L) f(12, M)
#define EACH_14(f, A, B, C, D, E, F, G, H, I, J, K, L, M, N)                                       \
    EACH_13(f, A, B, C, D, E, F, G, H, I, J, K, L, M) f(13, N)
#define EACH_15(f, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O)                                    \
    EACH_14(f, A, B, C, D, E, F, G, H, I, J, K, L, M, N) f(14, O)
#define PICK(A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, chosen, ...) chosen
#define ARITY(...)                                                                                 \
    PICK(_ __VA_OPT__(, ) __VA_ARGS__, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define EACH(f, ...) JOIN(EACH_, ARITY(__VA_ARGS__))(f __VA_OPT__(, ) __VA_ARGS__)
#define TAIL_NOW(first, ...) __VA_ARGS__
#define TAIL(...) TAIL_NOW(__VA_ARGS__)
#define QUOTE_NOW(name) #name
#define QUOTE(name) QUOTE_NOW(name)

#define AS_PARAMETER(i, type) , type argument_##i
#define AS_WORD(i, type) (Word) argument_##i,
#define FROM_WORD(i, type) , (type)arguments[i]

/* Vendors' headers define their functions' names as macros, so the row macros paste and quote the
 * name before they pass it on. */
#define DECLARE_CALL(type, wrapper, call, ...)                                                     \
    extern const Call call;                                                                        \
    static inline type wrapper(Dispatch *dispatch EACH(AS_PARAMETER, __VA_ARGS__)) {               \
        return (type)dispatch_pass(dispatch, &call, (Word[]){EACH(AS_WORD, __VA_ARGS__) 0});       \
    }

#define INVOKE(function, ...) function(TAIL(_ EACH(FROM_WORD, __VA_ARGS__)))

#define DEFINE_CALL(type, call, name, failing, error, invocation, ...)                             \
    static Word invoke_##call(const Word *arguments __attribute__((unused))) {                     \
        return (Word)(invocation);                                                                 \
    }                                                                                              \
    COUNTED_CALL const Call call = {                                                               \
        name, #type, #__VA_ARGS__, failing, ARITY(__VA_ARGS__), invoke_##call, error};
// NOLINTEND(bugprone-macro-parentheses)
