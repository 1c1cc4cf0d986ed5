"""The intrinsic procedures and modules that Fortran 2018 and common compilers supply."""

INQUIRIES = frozenset(
    """bit_size digits epsilon huge kind lbound len maxexponent minexponent new_line precision
    present radix range rank shape size storage_size tiny ubound""".split()
)
"""These look at the type or bounds of their first argument, not at its value."""

DEFAULT_INTEGER_RESULT = frozenset(
    """ceiling count floor iachar ichar idint idnint ifix index int kind lbound len len_trim nint
    scan size ubound verify""".split()
)
"""Unless they are given a kind."""
TYPE_OF_ARGUMENTS = frozenset("""abs dim iabs idim isign max max0 min min0 mod modulo sign""".split())

PURE_FUNCTIONS = (
    INQUIRIES
    | DEFAULT_INTEGER_RESULT
    | TYPE_OF_ARGUMENTS
    | frozenset(
        """and lshift or rshift xor
        achar acos acosd acosh adjustl adjustr aimag aint all allocated alog alog10 amax0 amax1
        amin0 amin1 amod anint any asin asind asinh associated atan atan2 atand atanh bessel_j0
        bessel_j1 bessel_jn bessel_y0 bessel_y1 bessel_yn bge bgt ble blt btest cabs ccos cdabs
        cdexp cdlog cdsqrt cexp char clog cmplx conjg cos cosd cosh cshift csin csqrt dabs dacos
        dasin datan datan2 dble dcmplx dconjg dcos dcosh ddim derf derfc dexp dfloat dimag dint dlog
        dlog10 dmax1 dmin1 dmod dnint dot_product dprod dreal dshiftl dshiftr dsign dsin dsinh dsqrt
        dtan dtanh eoshift erf erfc erfc_scaled exp exponent extends_type_of findloc float fraction
        gamma hypot iall iand iany ibclr ibits ibset ieor imag ior iparity is_contiguous
        is_iostat_end is_iostat_eor ishft ishftc isnan leadz lge lgt lle llt log log10 log_gamma
        logical maskl maskr matmul max1 maxloc maxval merge merge_bits min1 minloc minval nearest
        norm2 not null out_of_range pack parity popcnt poppar product real repeat reshape rrspacing
        same_type_as scale selected_char_kind selected_int_kind selected_real_kind set_exponent
        shifta shiftl shiftr sin sind sinh sngl spacing spread sqrt sum tan tand tanh trailz
        transfer transpose trim unpack""".split()
    )
)

SUBROUTINES = frozenset(
    """cpu_time date_and_time flush get_command get_command_argument get_environment_variable
    random_number random_seed system_clock""".split()
)
"""Those that touch only the values of their arguments."""

MODULE_NAMES: dict[str, tuple[str, ...]] = {
    "iso_c_binding": ("c_",),
    "iso_fortran_env": tuple(
        """atomic_ character_ compiler_ current_team error_unit event_type file_storage_size
        initial_team input_unit int8 int16 int32 int64 integer_kinds iostat_ lock_type logical_kinds
        numeric_storage_size output_unit parent_team real16 real32 real64 real128 real_kinds stat_
        team_type""".split()
    ),
    "ieee_arithmetic": ("ieee_",),
    "ieee_exceptions": ("ieee_",),
    "ieee_features": ("ieee_",),
    "omp_lib": ("omp_", "openmp_"),
    "omp_lib_kinds": ("omp_",),
    "openacc": ("acc_", "openacc_"),
    "mpi": ("mpi_", "pmpi_"),
    "mpi_f08": ("mpi_", "pmpi_"),
}
"""Modules that come without source, and how every name that their standards define begins."""

MODULES_WITHOUT_VARIABLES = frozenset(MODULE_NAMES) - {"mpi", "mpi_f08"}
