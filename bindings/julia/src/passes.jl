# Runs Julia's own optimizer without its vectorizers. That removes the allocations and bounds checks
# that plain Julia removes, and lowers the garbage collector's intrinsics to ordinary IR.
#
# LLVM's C API cannot be told of Julia's passes, so this calls C++ functions by their symbols.

const PIPELINE = "always-inline,globaldce,julia<level=2;no_enable_vector_pipeline>,globaldce"

"Zeroed room, never freed, for a C++ object. The largest of ours has under 2 KB."
new_object()::Handle = Libc.calloc(1, 8192)

"A C++ result that is returned through a hidden pointer, as one of this size is in C too."
const IndirectResult = NTuple{32,Handle}

"llvm::PipelineTuningOptions, which is passed by value on the stack."
const TuningOptions = NTuple{7,UInt32}

struct Pipeline
    passes::Handle
    module_analyses::Handle
end

function build_pipeline()::Pipeline
    tuning = Ref{TuningOptions}()
    @ccall libllvm._ZN4llvm21PipelineTuningOptionsC1Ev(tuning::Ref{TuningOptions})::Cvoid
    # Zero bytes are an empty optional, an empty pass manager and an empty analysis manager.
    builder, no_profile, passes, loops, functions, call_graph, modules = (new_object() for _ in 1:7)
    @ccall libllvm._ZN4llvm11PassBuilderC1EPNS_13TargetMachineENS_21PipelineTuningOptionsESt8optionalINS_10PGOOptionsEEPNS_28PassInstrumentationCallbacksE(
        builder::Handle, C_NULL::Handle, tuning[]::TuningOptions, no_profile::Handle, C_NULL::Handle
    )::Cvoid
    @ccall jl_register_passbuilder_callbacks(builder::Handle)::Cvoid
    @ccall libllvm._ZN4llvm11PassBuilder20registerLoopAnalysesERNS_15AnalysisManagerINS_4LoopEJRNS_27LoopStandardAnalysisResultsEEEE(
        builder::Handle, loops::Handle
    )::Cvoid
    @ccall libllvm._ZN4llvm11PassBuilder24registerFunctionAnalysesERNS_15AnalysisManagerINS_8FunctionEJEEE(
        builder::Handle, functions::Handle
    )::Cvoid
    @ccall libllvm._ZN4llvm11PassBuilder21registerCGSCCAnalysesERNS_15AnalysisManagerINS_13LazyCallGraph3SCCEJRS2_EEE(
        builder::Handle, call_graph::Handle
    )::Cvoid
    @ccall libllvm._ZN4llvm11PassBuilder22registerModuleAnalysesERNS_15AnalysisManagerINS_6ModuleEJEEE(
        builder::Handle, modules::Handle
    )::Cvoid
    @ccall libllvm._ZN4llvm11PassBuilder20crossRegisterProxiesERNS_15AnalysisManagerINS_4LoopEJRNS_27LoopStandardAnalysisResultsEEEERNS1_INS_8FunctionEJEEERNS1_INS_13LazyCallGraph3SCCEJRSA_EEERNS1_INS_6ModuleEJEEE(
        builder::Handle, loops::Handle, functions::Handle, call_graph::Handle, modules::Handle
    )::Cvoid
    failure, = @ccall libllvm._ZN4llvm11PassBuilder17parsePassPipelineERNS_11PassManagerINS_6ModuleENS_15AnalysisManagerIS2_JEEEJEEENS_9StringRefE(
        builder::Handle, passes::Handle, PIPELINE::Ptr{UInt8}, sizeof(PIPELINE)::Csize_t
    )::IndirectResult
    failure == C_NULL || error("Julia's LLVM does not know the pipeline $PIPELINE")
    return Pipeline(passes, modules)
end

const pipeline = OncePerProcess{Pipeline}(build_pipeline)

"Call this with the compiler's lock held."
function run_julia_passes!(ir::Handle)::Nothing
    (; passes, module_analyses) = pipeline()
    @ccall libllvm._ZN4llvm11PassManagerINS_6ModuleENS_15AnalysisManagerIS1_JEEEJEE3runERS1_RS3_(
        passes::Handle, ir::Handle, module_analyses::Handle
    )::IndirectResult
    # This clears the inner managers too.
    @ccall libllvm._ZN4llvm15AnalysisManagerINS_6ModuleEJEE5clearEv(module_analyses::Handle)::Cvoid
end
