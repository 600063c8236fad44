# Makes a module's debug locations name the lines that a user would, for an explanation.

location_of(instruction::Handle)::Handle = @llvm InstructionGetDebugLoc(instruction::Handle)::Handle

inlined_at(location::Handle)::Handle = @llvm DILocationGetInlinedAt(location::Handle)::Handle

function file_of(location::Handle)::String
    scope = @llvm DILocationGetScope(location::Handle)::Handle
    file = @llvm DIScopeGetFile(scope::Handle)::Handle
    bytes = Ref{Cuint}()
    name = @llvm DIFileGetFilename(file::Handle, bytes::Ref{Cuint})::Ptr{UInt8}
    return unsafe_string(name, bytes[])
end

"Only Base's files have relative paths."
is_base_file(path::AbstractString)::Bool = !isabspath(path) && endswith(path, ".jl")

"Nearly every instruction is inlined from Base. Takes a user's innermost line, or else the outermost."
function users_location(location::Handle)::Handle
    frames = filter(frame -> dirname(file_of(frame)) != @__DIR__, linked_list(inlined_at, location))
    isempty(frames) && return location
    return frames[something(findfirst(frame -> !is_base_file(file_of(frame)), frames), end)]
end

terminator(block::Handle)::Handle = @llvm GetBasicBlockTerminator(block::Handle)::Handle

function successors(block::Handle)::Vector{Handle}
    branch = terminator(block)
    count = @llvm GetNumSuccessors(branch::Handle)::Cuint
    return [@llvm(GetSuccessor(branch::Handle, (n - 1)::Cuint)::Handle) for n in 1:count]
end

"Puts `location` first among the properties of the loop that `latch` closes."
function set_loop_location!(latch::Handle, location::Handle)::Nothing
    context = context_of(latch)
    old = @llvm GetMetadata(latch::Handle, metadata_kind(latch, "llvm.loop")::Cuint)::Handle
    operands = Vector{Handle}(undef, old == C_NULL ? 0 : @llvm GetMDNodeNumOperands(old::Handle)::Cuint)
    isempty(operands) || @llvm GetMDNodeOperands(old::Handle, operands::Ptr{Handle})::Cvoid
    # A loop's node starts with a reference to itself.
    itself = @llvm TemporaryMDNode(context::Handle, C_NULL::Ptr{Handle}, 0::Csize_t)::Handle
    parts = Handle[itself; location; [@llvm(ValueAsMetadata(each::Handle)::Handle) for each in operands[2:end]]]
    node = @llvm MDNodeInContext2(context::Handle, parts::Ptr{Handle}, length(parts)::Csize_t)::Handle
    @llvm MetadataReplaceAllUsesWith(itself::Handle, node::Handle)::Cvoid
    set_metadata!(latch, "llvm.loop", @llvm MetadataAsValue(context::Handle, node::Handle)::Handle)
end

"The branches that go back to a loop's header."
function latches(f::Handle)::Vector{Handle}
    path = first(blocks(f), 1)
    seen, found = Set(path), Handle[]
    while !isempty(path)
        targets = successors(last(path))
        next = findfirst(!in(seen), targets)
        if next === nothing
            any(in(path), targets) && push!(found, terminator(last(path)))
            pop!(path)
        else
            push!(path, targets[next])
            push!(seen, targets[next])
        end
    end
    return found
end

"Does the work of `lower!`. Only the locations differ, and those change no decision."
function lower_with_source_lines!(ir::Handle)::Nothing
    for f in definitions(ir), instruction in instructions(f)
        location = users_location(location_of(instruction))
        @llvm InstructionSetDebugLoc(instruction::Handle, location::Handle)::Cvoid
    end
    lower!(ir)
    # Julia does not say where a loop is, but its latch is on its first or its last line.
    for f in definitions(ir), latch in latches(f)
        location_of(latch) == C_NULL || set_loop_location!(latch, location_of(latch))
    end
end
