# Makes a module's debug locations name the lines that a user would, for an explanation.

location_of(instruction::Handle)::Handle = @llvm InstructionGetDebugLoc(instruction::Handle)::Handle

function file_of(location::Handle)::String
    scope = @llvm DILocationGetScope(location::Handle)::Handle
    file = @llvm DIScopeGetFile(scope::Handle)::Handle
    bytes = Ref{Cuint}()
    name = @llvm DIFileGetFilename(file::Handle, bytes::Ref{Cuint})::Ptr{UInt8}
    return unsafe_string(name, bytes[])
end

"Only Base's files have relative paths."
is_users_file(path::String)::Bool =
    isabspath(path) ? dirname(path) != @__DIR__() : !endswith(path, ".jl")

"Nearly every instruction is inlined from Base. This finds the innermost line that a user wrote."
function users_location(location::Handle)::Handle
    frames = linked_list(frame -> @llvm(DILocationGetInlinedAt(frame::Handle)::Handle), location)
    at = findfirst(frame -> is_users_file(file_of(frame)), frames)
    return at === nothing ? location : frames[at]
end

terminator(block::Handle)::Handle = @llvm GetBasicBlockTerminator(block::Handle)::Handle

function successors(block::Handle)::Vector{Handle}
    branch = terminator(block)
    count = @llvm GetNumSuccessors(branch::Handle)::Cuint
    return [@llvm(GetSuccessor(branch::Handle, (n - 1)::Cuint)::Handle) for n in 1:count]
end

"Puts `location` first among the properties of the loop that `latch` closes."
function set_loop_start!(latch::Handle, location::Handle)::Nothing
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

"Julia does not say where a loop starts, but the branch into it is on the line of its keyword."
function mark_loop_starts!(f::Handle)::Nothing
    entry_block = first(blocks(f))
    path, seen = [entry_block], Set([entry_block])
    while !isempty(path)
        targets = successors(last(path))
        next = findfirst(!in(seen), targets)
        if next !== nothing
            push!(path, targets[next])
            push!(seen, targets[next])
            continue
        end
        header = findlast(in(targets), path)
        location = header === nothing ? C_NULL : location_of(terminator(path[header - 1]))
        location == C_NULL || set_loop_start!(terminator(last(path)), location)
        pop!(path)
    end
end

function use_source_lines!(ir::Handle)::Nothing
    for f in filter(!is_declaration, functions(ir))
        for instruction in instructions(f)
            # LLVM requires a variable's description to stay in the variable's scope.
            @llvm(IsADbgInfoIntrinsic(instruction::Handle)::Handle) == C_NULL || continue
            location = users_location(location_of(instruction))
            @llvm InstructionSetDebugLoc(instruction::Handle, location::Handle)::Cvoid
        end
        mark_loop_starts!(f)
    end
end
