// The toolkit's numbers for element types and formats. type_codes.py reads these two tables too.
#pragma once

// clang-format off
// The toolkit's name and number, tilecalc's name, the bits of an element, and the kernel's type.
#define TILECALC_DTYPE_CODES(ROW) \
    ROW(DT_FLOAT, 0, "float32", 32, "float") \
    ROW(DT_FLOAT16, 1, "float16", 16, "half") \
    ROW(DT_INT8, 2, "int8", 8, "int8_t") \
    ROW(DT_INT32, 3, "int32", 32, "int32_t") \
    ROW(DT_UINT8, 4, "uint8", 8, "uint8_t") \
    ROW(DT_INT16, 6, "int16", 16, "int16_t") \
    ROW(DT_UINT16, 7, "uint16", 16, "uint16_t") \
    ROW(DT_UINT32, 8, "uint32", 32, "uint32_t") \
    ROW(DT_INT64, 9, "int64", 64, "int64_t") \
    ROW(DT_UINT64, 10, "uint64", 64, "uint64_t") \
    ROW(DT_DOUBLE, 11, "float64", 64, "double") \
    ROW(DT_BOOL, 12, "bool", 8, "bool") \
    ROW(DT_STRING, 13, "string", 0, "void") \
    ROW(DT_DUAL_SUB_INT8, 14, "dual_sub_int8", 8, "void") \
    ROW(DT_DUAL_SUB_UINT8, 15, "dual_sub_uint8", 8, "void") \
    ROW(DT_COMPLEX64, 16, "complex64", 64, "complex64") \
    ROW(DT_COMPLEX128, 17, "complex128", 128, "void") \
    ROW(DT_QINT8, 18, "qint8", 8, "void") \
    ROW(DT_QINT16, 19, "qint16", 16, "void") \
    ROW(DT_QINT32, 20, "qint32", 32, "void") \
    ROW(DT_QUINT8, 21, "quint8", 8, "void") \
    ROW(DT_QUINT16, 22, "quint16", 16, "void") \
    ROW(DT_RESOURCE, 23, "resource", 64, "void") \
    ROW(DT_STRING_REF, 24, "string_ref", 0, "void") \
    ROW(DT_DUAL, 25, "dual", 40, "void") \
    ROW(DT_VARIANT, 26, "variant", 64, "void") \
    ROW(DT_BF16, 27, "bfloat16", 16, "bfloat16_t") \
    ROW(DT_UNDEFINED, 28, "undefined", 0, "void") \
    ROW(DT_INT4, 29, "int4", 4, "int4b_t") \
    ROW(DT_UINT1, 30, "uint1", 1, "uint8_t") \
    ROW(DT_INT2, 31, "int2", 2, "void") \
    ROW(DT_UINT2, 32, "uint2", 2, "void") \
    ROW(DT_COMPLEX32, 33, "complex32", 32, "complex32") \
    ROW(DT_HIFLOAT8, 34, "hifloat8", 8, "hifloat8_t") \
    ROW(DT_FLOAT8_E5M2, 35, "float8_e5m2", 8, "fp8_e5m2_t") \
    ROW(DT_FLOAT8_E4M3FN, 36, "float8_e4m3fn", 8, "fp8_e4m3fn_t") \
    ROW(DT_FLOAT8_E8M0, 37, "float8_e8m0", 8, "fp8_e8m0_t") \
    ROW(DT_FLOAT6_E3M2, 38, "float6_e3m2", 6, "void") \
    ROW(DT_FLOAT6_E2M3, 39, "float6_e2m3", 6, "void") \
    ROW(DT_FLOAT4_E2M1, 40, "float4_e2m1", 4, "fp4x2_e2m1_t") \
    ROW(DT_FLOAT4_E1M2, 41, "float4_e1m2", 4, "fp4x2_e1m2_t") \
    ROW(DT_MAX, 42, "max", 0, "void")

#define TILECALC_FORMAT_CODES(ROW) \
    ROW(FORMAT_NCHW, 0) \
    ROW(FORMAT_NHWC, 1) \
    ROW(FORMAT_ND, 2) \
    ROW(FORMAT_NC1HWC0, 3) \
    ROW(FORMAT_FRACTAL_Z, 4) \
    ROW(FORMAT_NC1C0HWPAD, 5) \
    ROW(FORMAT_NHWC1C0, 6) \
    ROW(FORMAT_FSR_NCHW, 7) \
    ROW(FORMAT_FRACTAL_DECONV, 8) \
    ROW(FORMAT_C1HWNC0, 9) \
    ROW(FORMAT_FRACTAL_DECONV_TRANSPOSE, 10) \
    ROW(FORMAT_FRACTAL_DECONV_SP_STRIDE_TRANS, 11) \
    ROW(FORMAT_NC1HWC0_C04, 12) \
    ROW(FORMAT_FRACTAL_Z_C04, 13) \
    ROW(FORMAT_CHWN, 14) \
    ROW(FORMAT_FRACTAL_DECONV_SP_STRIDE8_TRANS, 15) \
    ROW(FORMAT_HWCN, 16) \
    ROW(FORMAT_NC1KHKWHWC0, 17) \
    ROW(FORMAT_BN_WEIGHT, 18) \
    ROW(FORMAT_FILTER_HWCK, 19) \
    ROW(FORMAT_HASHTABLE_LOOKUP_LOOKUPS, 20) \
    ROW(FORMAT_HASHTABLE_LOOKUP_KEYS, 21) \
    ROW(FORMAT_HASHTABLE_LOOKUP_VALUE, 22) \
    ROW(FORMAT_HASHTABLE_LOOKUP_OUTPUT, 23) \
    ROW(FORMAT_HASHTABLE_LOOKUP_HITS, 24) \
    ROW(FORMAT_C1HWNCoC0, 25) \
    ROW(FORMAT_MD, 26) \
    ROW(FORMAT_NDHWC, 27) \
    ROW(FORMAT_FRACTAL_ZZ, 28) \
    ROW(FORMAT_FRACTAL_NZ, 29) \
    ROW(FORMAT_NCDHW, 30) \
    ROW(FORMAT_DHWCN, 31) \
    ROW(FORMAT_NDC1HWC0, 32) \
    ROW(FORMAT_FRACTAL_Z_3D, 33) \
    ROW(FORMAT_CN, 34) \
    ROW(FORMAT_NC, 35) \
    ROW(FORMAT_DHWNC, 36) \
    ROW(FORMAT_FRACTAL_Z_3D_TRANSPOSE, 37) \
    ROW(FORMAT_FRACTAL_ZN_LSTM, 38) \
    ROW(FORMAT_FRACTAL_Z_G, 39) \
    ROW(FORMAT_RESERVED, 40) \
    ROW(FORMAT_ALL, 41) \
    ROW(FORMAT_NULL, 42) \
    ROW(FORMAT_ND_RNN_BIAS, 43) \
    ROW(FORMAT_FRACTAL_ZN_RNN, 44) \
    ROW(FORMAT_NYUV, 45) \
    ROW(FORMAT_NYUV_A, 46) \
    ROW(FORMAT_NCL, 47) \
    ROW(FORMAT_FRACTAL_Z_WINO, 48) \
    ROW(FORMAT_C1HWC0, 49) \
    ROW(FORMAT_FRACTAL_NZ_C0_16, 50) \
    ROW(FORMAT_FRACTAL_NZ_C0_32, 51) \
    ROW(FORMAT_FRACTAL_NZ_C0_2, 52) \
    ROW(FORMAT_FRACTAL_NZ_C0_4, 53) \
    ROW(FORMAT_FRACTAL_NZ_C0_8, 54) \
    ROW(FORMAT_END, 55) \
    ROW(FORMAT_MAX, 255)
// clang-format on
