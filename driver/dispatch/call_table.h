/* Turns a calls.def into typed functions that go through the dispatcher. A call is one row:
 *     CALL(group, result type, name, Failing, needs, kinds, argument types...)
 * The group gives its API (call_group.h). driver/exec/call_catalog.c has the words for what it
 * needs, and driver/spelling/kinds.h those for what its arguments mean. A WRAPPED row is the same,
 * for a function that takes or returns something other than words: its calls.c adapts it.
 *
 * A header includes the table with CALL as DECLARED_CALL, and one source file defines the calls. */
#pragma once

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

#define FIRST(first, ...) first
#define PARAMETERS(...) TAIL(_ EACH(AS_PARAMETER, __VA_ARGS__)) FIRST(__VA_OPT__(, ) void, )
#define INVOKE(function, ...) function(TAIL(_ EACH(FROM_WORD, __VA_ARGS__)))
#define RESULT(type, invocation)                                                                   \
    (Word) __builtin_choose_expr(__builtin_types_compatible_p(type, void),                         \
                                 ((void)(invocation), 0), invocation)

/* The including file defines CALL_ERROR as the function that names the table's errors. */
#define DEFINE_CALL(group, type, info, name, failing, kinds, symbol, entry, invocation, ...)       \
    static Word invoke_##info(const Word *arguments __attribute__((unused))) {                     \
        return RESULT(type, invocation);                                                           \
    }                                                                                              \
    __attribute__((section("fencepost_calls"), aligned(_Alignof(Call)))) const Call info = {       \
        name,          group,      #type,  #__VA_ARGS__, kinds, failing, ARITY(__VA_ARGS__),       \
        invoke_##info, CALL_ERROR, symbol, entry};

/* Vendors' headers define their functions' names as macros, so a row's own macro pastes and quotes
 * the name before it passes it on. QUOTE gives what the header maps it to, such as cuMemFree_v2. */
#define DECLARED_CALL(group, type, name, failing, needs, kinds, ...)                               \
    extern const Call info_##name;                                                                 \
    static inline type call_##name(Dispatch *dispatch EACH(AS_PARAMETER, __VA_ARGS__)) {           \
        return (type)dispatch_pass(dispatch, &info_##name,                                         \
                                   (Word[]){EACH(AS_WORD, __VA_ARGS__) 0});                        \
    }

/* Defines a call that is looked up at run time, and has the type that a header gives it. */
#define LOADED_CALL(group, type, name, failing, needs, kinds, ...)                                 \
    static __typeof__(&(name)) entry_##name;                                                       \
    DEFINE_CALL(CALLS_##group, type, info_##name, #name, failing, kinds, QUOTE(name),              \
                &entry_##name, INVOKE(entry_##name, __VA_ARGS__), __VA_ARGS__)

/* The same with the type in its row, where the headers may lack it. */
#define LOADED_CALL_WITHOUT_HEADER(group, type, name, failing, needs, kinds, ...)                  \
    static type (*entry_##name)(PARAMETERS(__VA_ARGS__));                                          \
    DEFINE_CALL(CALLS_##group, type, info_##name, #name, failing, kinds, #name, &entry_##name,     \
                INVOKE(entry_##name, __VA_ARGS__), __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
