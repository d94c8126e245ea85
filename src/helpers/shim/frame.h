// All that the shim knows of a processor. `hook NAME, NUMBER` defines NAME: it saves the arguments as a Frame, calls
// note_call(NUMBER, frame), and jumps to the function that this returns with registers and stack as they were.
#pragma once

#include <array>
#include <cstddef>

namespace libdoctor {

#ifdef __x86_64__
constexpr size_t arguments_in_registers = 6;

#define LIBDOCTOR_HOOK_MACRO                            \
    ".macro hook name, number\n"                        \
    "    .globl \\name\n"                               \
    "    .type \\name, @function\n"                     \
    "\\name:\n"                                         \
    "    .cfi_startproc\n"                              \
    "    endbr64\n"                                     \
    "    .irp saved, rax, r9, r8, rcx, rdx, rsi, rdi\n" \
    "    push %\\saved\n"                               \
    "    .cfi_adjust_cfa_offset 8\n"                    \
    "    .endr\n"                                       \
    "    mov $\\number, %edi\n"                         \
    "    mov %rsp, %rsi\n"                              \
    "    call note_call\n"                              \
    "    mov %rax, %r11\n"                              \
    "    .irp saved, rdi, rsi, rdx, rcx, r8, r9, rax\n" \
    "    pop %\\saved\n"                                \
    "    .cfi_adjust_cfa_offset -8\n"                   \
    "    .endr\n"                                       \
    "    jmp *%r11\n"                                   \
    "    .cfi_endproc\n"                                \
    "    .size \\name, . - \\name\n"                    \
    ".endm\n"
#else
constexpr size_t arguments_in_registers = 8;

// `hint 34` is BTI's landing pad for calls, and such a pad admits a jump only through x16 or x17.
#define LIBDOCTOR_HOOK_MACRO           \
    ".macro hook name, number\n"       \
    "    .globl \\name\n"              \
    "    .type \\name, %function\n"    \
    "    .p2align 2\n"                 \
    "\\name:\n"                        \
    "    .cfi_startproc\n"             \
    "    hint 34\n"                    \
    "    stp x0, x1, [sp, -80]!\n"     \
    "    .cfi_adjust_cfa_offset 80\n"  \
    "    stp x2, x3, [sp, 16]\n"       \
    "    stp x4, x5, [sp, 32]\n"       \
    "    stp x6, x7, [sp, 48]\n"       \
    "    stp x8, x30, [sp, 64]\n"      \
    "    .cfi_rel_offset x30, 72\n"    \
    "    mov w0, \\number\n"           \
    "    mov x1, sp\n"                 \
    "    bl note_call\n"               \
    "    mov x16, x0\n"                \
    "    ldp x8, x30, [sp, 64]\n"      \
    "    .cfi_restore x30\n"           \
    "    ldp x6, x7, [sp, 48]\n"       \
    "    ldp x4, x5, [sp, 32]\n"       \
    "    ldp x2, x3, [sp, 16]\n"       \
    "    ldp x0, x1, [sp], 80\n"       \
    "    .cfi_adjust_cfa_offset -80\n" \
    "    br x16\n"                     \
    "    .cfi_endproc\n"               \
    "    .size \\name, . - \\name\n"   \
    ".endm\n"
#endif

/// The stack as a hook leaves it.
struct Frame {
    std::array<void*, arguments_in_registers> arguments;
    void* hidden_argument;  ///< rax counts vector arguments, and x8 points to a large result.
    void* return_address;
};

/// Those that no register holds lie above the return address.
inline void* argument(const Frame& frame, size_t position) {
    return position < frame.arguments.size() ? frame.arguments[position]
                                             : (&frame.return_address)[position - frame.arguments.size() + 1];
}

}  // namespace libdoctor
