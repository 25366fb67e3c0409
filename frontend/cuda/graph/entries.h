// The entry points that differ between the runtime and the driver API only in their names.
//
// A file that uses these lists defines, for a name that lacks its prefix:
//   GRAPH_ENTRY(name, parameters, call)
//   GRAPH_STREAM_ENTRY(name, parameters, call), which has a parameter `stream`; in the call, MEANT
//   is the stream that it means
// and cw_request request_any(cw_context *, cw_node_parameters *).
#ifndef CW_GRAPH_ENTRIES_H
#define CW_GRAPH_ENTRIES_H

#include "frontend/cuda/graph/blocks.h"
#include "frontend/cuda/graph/capture.h"
#include "frontend/cuda/graph/drawing.h"
#include "frontend/cuda/graph/edges.h"
#include "frontend/cuda/graph/executable.h"
#include "frontend/cuda/graph/node_settings.h"
#include "frontend/cuda/graph/nodes.h"
#include "frontend/cuda/graph/parameters.h"
#include "frontend/cuda/graph/user_objects.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off

// The calls that give a node its work. The last arguments are the parameters that describe it.
#define CW_ADD_NODE_ENTRY(name, request, ...) \
    GRAPH_ENTRY(name, \
        (cw_handle *node, cw_handle graph, const cw_handle *after, size_t count, __VA_ARGS__), \
        cw_graph_add_node(context, node, graph, (cw_dependencies){after, NULL, count}, request))
#define CW_SET_NODE_ENTRY(name, request, ...) \
    GRAPH_ENTRY(name, (cw_handle node, __VA_ARGS__), \
        cw_node_set(context, cw_node_of(context, node), request))
#define CW_SET_IN_EXECUTABLE_ENTRY(name, request, ...) \
    GRAPH_ENTRY(name, (cw_handle executable, cw_handle node, __VA_ARGS__), \
        cw_executable_set(context, executable, node, request))

// All three, for a kind of node.
#define CW_NODE_ENTRIES(kind, suffix, request, ...) \
    CW_ADD_NODE_ENTRY(GraphAdd##kind##Node##suffix, request, __VA_ARGS__) \
    CW_SET_NODE_ENTRY(Graph##kind##NodeSetParams##suffix, request, __VA_ARGS__) \
    CW_SET_IN_EXECUTABLE_ENTRY(GraphExec##kind##NodeSetParams##suffix, request, __VA_ARGS__)

#define CW_EVENT_NODE_ENTRIES(kind, type) \
    CW_ADD_NODE_ENTRY(GraphAdd##kind##Node, cw_request_event(type, event), cw_handle event) \
    CW_SET_NODE_ENTRY(Graph##kind##NodeSetEvent, cw_request_event(type, event), cw_handle event) \
    CW_SET_IN_EXECUTABLE_ENTRY(GraphExec##kind##NodeSetEvent, cw_request_event(type, event), \
        cw_handle event) \
    GRAPH_ENTRY(Graph##kind##NodeGetEvent, (cw_handle node, cw_handle *event), \
        cw_node_get_event(context, node, type, event))

// The calls that gained edge data. In the forms that have it, the last argument is `DATA(type)`,
// a macro that declares the parameter `data`, and `given` is `data`; in the others they are empty
// and NULL.
#define CW_WITH_EDGE_DATA(type) type data,
#define CW_WITHOUT_EDGE_DATA(type)
#define CW_EDGE_ENTRIES(suffix, info_suffix, given, DATA) \
    GRAPH_ENTRY(GraphAddNode##suffix, \
        (cw_handle *node, cw_handle graph, const cw_handle *after, DATA(const cw_edge_data *) \
         size_t count, cw_node_parameters *parameters), \
        cw_graph_add_node(context, node, graph, (cw_dependencies){after, given, count}, \
                          request_any(context, parameters))) \
    GRAPH_ENTRY(GraphAddDependencies##suffix, \
        (cw_handle graph, const cw_handle *from, const cw_handle *to, DATA(const cw_edge_data *) \
         size_t count), \
        cw_graph_add_edges(context, graph, (cw_edge_list){from, to, given, count})) \
    GRAPH_ENTRY(GraphRemoveDependencies##suffix, \
        (cw_handle graph, const cw_handle *from, const cw_handle *to, DATA(const cw_edge_data *) \
         size_t count), \
        cw_graph_remove_edges(context, graph, (cw_edge_list){from, to, given, count})) \
    GRAPH_ENTRY(GraphGetEdges##suffix, \
        (cw_handle graph, cw_handle *from, cw_handle *to, DATA(cw_edge_data *) size_t *count), \
        cw_graph_list_edges(context, graph, from, to, given, count)) \
    GRAPH_ENTRY(GraphNodeGetDependencies##suffix, \
        (cw_handle node, cw_handle *from, DATA(cw_edge_data *) size_t *count), \
        cw_node_list_dependencies(context, node, from, given, count)) \
    GRAPH_ENTRY(GraphNodeGetDependentNodes##suffix, \
        (cw_handle node, cw_handle *to, DATA(cw_edge_data *) size_t *count), \
        cw_node_list_dependents(context, node, to, given, count)) \
    GRAPH_STREAM_ENTRY(StreamUpdateCaptureDependencies##suffix, \
        (cw_handle stream, const cw_handle *after, DATA(const cw_edge_data *) size_t count, \
         unsigned flags), \
        cw_capture_redirect(context, MEANT, (cw_dependencies){after, given, count}, flags)) \
    GRAPH_STREAM_ENTRY(StreamGetCaptureInfo##info_suffix, \
        (cw_handle stream, int *status, uint64_t *id, cw_handle *graph, const cw_handle **nodes, \
         DATA(const cw_edge_data **) size_t *count), \
        cw_capture_describe(context, MEANT, \
                            (cw_capture_answers){status, id, graph, nodes, given, count}))

// The rest. `newer` is the suffix of the driver's calls that have an older form.
#define CW_GRAPH_ENTRIES(newer) \
    GRAPH_ENTRY(GraphCreate, (cw_handle *graph, unsigned flags), \
        cw_graph_create(context, graph, flags)) \
    GRAPH_ENTRY(GraphClone, (cw_handle *clone, cw_handle graph), \
        cw_graph_clone(context, clone, graph)) \
    GRAPH_ENTRY(GraphDestroy, (cw_handle graph), cw_graph_destroy(context, graph)) \
    GRAPH_ENTRY(GraphDebugDotPrint, (cw_handle graph, const char *path, unsigned flags), \
        cw_graph_draw(context, graph, path, flags)) \
    GRAPH_ENTRY(GraphGetNodes, (cw_handle graph, cw_handle *nodes, size_t *count), \
        cw_graph_list_nodes(context, graph, false, nodes, count)) \
    GRAPH_ENTRY(GraphGetRootNodes, (cw_handle graph, cw_handle *nodes, size_t *count), \
        cw_graph_list_nodes(context, graph, true, nodes, count)) \
    GRAPH_ENTRY(GraphDestroyNode, (cw_handle node), cw_node_destroy(context, node)) \
    GRAPH_ENTRY(GraphNodeFindInClone, (cw_handle *copy, cw_handle node, cw_handle clone), \
        cw_node_find_in_clone(context, copy, node, clone)) \
    GRAPH_ENTRY(GraphNodeGetType, (cw_handle node, int *type), \
        cw_node_get_type(context, node, type)) \
    CW_SET_NODE_ENTRY(GraphNodeSetParams, request_any(context, any), cw_node_parameters *any) \
    CW_SET_IN_EXECUTABLE_ENTRY(GraphExecNodeSetParams, request_any(context, any), \
        cw_node_parameters *any) \
    \
    CW_NODE_ENTRIES(Kernel, , cw_request_kernel(kernel), const cw_kernel_parameters *kernel) \
    GRAPH_ENTRY(GraphKernelNodeGetParams, (cw_handle node, cw_kernel_parameters *kernel), \
        cw_node_get_kernel(context, node, kernel)) \
    GRAPH_ENTRY(GraphKernelNodeGetAttribute, \
        (cw_handle node, unsigned id, cw_setting_value *value), \
        cw_node_get_setting(context, node, id, value)) \
    GRAPH_ENTRY(GraphKernelNodeSetAttribute, \
        (cw_handle node, unsigned id, const cw_setting_value *value), \
        cw_node_set_setting(context, node, id, value)) \
    GRAPH_ENTRY(GraphKernelNodeCopyAttributes, (cw_handle to, cw_handle from), \
        cw_node_copy_settings(context, to, from)) \
    CW_NODE_ENTRIES(Memset, , cw_request_fill(fill), const cw_fill_parameters *fill) \
    GRAPH_ENTRY(GraphMemsetNodeGetParams, (cw_handle node, cw_fill_parameters *fill), \
        cw_node_get_fill(context, node, fill)) \
    CW_NODE_ENTRIES(Host, , cw_request_host(host), const cw_host_parameters *host) \
    GRAPH_ENTRY(GraphHostNodeGetParams, (cw_handle node, cw_host_parameters *host), \
        cw_node_get_host(context, node, host)) \
    CW_ADD_NODE_ENTRY(GraphAddChildGraphNode, cw_request_child(child), cw_handle child) \
    CW_SET_IN_EXECUTABLE_ENTRY(GraphExecChildGraphNodeSetParams, cw_request_child(child), \
        cw_handle child) \
    GRAPH_ENTRY(GraphChildGraphNodeGetGraph, (cw_handle node, cw_handle *child), \
        cw_node_get_child(context, node, child)) \
    GRAPH_ENTRY(GraphAddEmptyNode, \
        (cw_handle *node, cw_handle graph, const cw_handle *after, size_t count), \
        cw_graph_add_node(context, node, graph, (cw_dependencies){after, NULL, count}, \
                          (cw_request){.work.type = CW_NODE_EMPTY})) \
    CW_EVENT_NODE_ENTRIES(EventRecord, CW_NODE_RECORD) \
    CW_EVENT_NODE_ENTRIES(EventWait, CW_NODE_WAIT) \
    \
    CW_ADD_NODE_ENTRY(GraphAddMemAllocNode, cw_request_allocation(context, wanted), \
        cw_allocation_parameters *wanted) \
    GRAPH_ENTRY(GraphMemAllocNodeGetParams, (cw_handle node, cw_allocation_parameters *wanted), \
        cw_node_get_allocation(context, node, wanted)) \
    CW_ADD_NODE_ENTRY(GraphAddMemFreeNode, cw_request_free(address), uint64_t address) \
    GRAPH_ENTRY(GraphMemFreeNodeGetParams, (cw_handle node, uint64_t *address), \
        cw_node_get_freed(context, node, address)) \
    GRAPH_ENTRY(DeviceGetGraphMemAttribute, (int device, int attribute, uint64_t *value), \
        cw_graph_memory_get(context, device, attribute, value)) \
    GRAPH_ENTRY(DeviceSetGraphMemAttribute, (int device, int attribute, const uint64_t *value), \
        cw_graph_memory_set(context, device, attribute, value)) \
    GRAPH_ENTRY(DeviceGraphMemTrim, (int device), cw_graph_memory_trim(context, device)) \
    \
    GRAPH_ENTRY(UserObjectCreate, \
        (cw_handle *object, void *data, void (*destroy)(void *), unsigned count, unsigned flags), \
        cw_user_object_create(context, object, (cw_host_call){.function = destroy, .data = data}, \
                              count, flags)) \
    GRAPH_ENTRY(UserObjectRetain, (cw_handle object, unsigned count), \
        cw_user_object_retain(context, object, count)) \
    GRAPH_ENTRY(UserObjectRelease, (cw_handle object, unsigned count), \
        cw_user_object_release(context, object, count)) \
    GRAPH_ENTRY(GraphRetainUserObject, \
        (cw_handle graph, cw_handle object, unsigned count, unsigned flags), \
        cw_graph_retain_object(context, graph, object, count, flags)) \
    GRAPH_ENTRY(GraphReleaseUserObject, (cw_handle graph, cw_handle object, unsigned count), \
        cw_graph_release_object(context, graph, object, count)) \
    \
    GRAPH_ENTRY(GraphInstantiateWithFlags, (cw_handle *made, cw_handle graph, uint64_t flags), \
        cw_graph_instantiate(context, made, graph, flags, NULL)) \
    GRAPH_ENTRY(GraphExecDestroy, (cw_handle executable), \
        cw_executable_destroy(context, executable)) \
    GRAPH_ENTRY(GraphExecGetFlags, (cw_handle executable, uint64_t *flags), \
        cw_executable_flags(context, executable, flags)) \
    GRAPH_ENTRY(GraphExecUpdate##newer, \
        (cw_handle executable, cw_handle graph, cw_update_outcome *outcome), \
        cw_executable_update(context, executable, graph, outcome)) \
    GRAPH_ENTRY(GraphNodeSetEnabled, (cw_handle executable, cw_handle node, unsigned enabled), \
        cw_executable_enable(context, executable, node, enabled)) \
    GRAPH_ENTRY(GraphNodeGetEnabled, (cw_handle executable, cw_handle node, unsigned *enabled), \
        cw_executable_is_enabled(context, executable, node, enabled)) \
    GRAPH_STREAM_ENTRY(GraphUpload, (cw_handle executable, cw_handle stream), \
        cw_executable_upload(context, executable, MEANT)) \
    GRAPH_STREAM_ENTRY(GraphLaunch, (cw_handle executable, cw_handle stream), \
        cw_executable_launch(context, executable, MEANT)) \
    \
    GRAPH_STREAM_ENTRY(StreamBeginCapture##newer, (cw_handle stream, cw_capture_mode mode), \
        cw_capture_begin(context, MEANT, mode)) \
    GRAPH_STREAM_ENTRY(StreamBeginCaptureToGraph, \
        (cw_handle stream, cw_handle graph, const cw_handle *after, const cw_edge_data *data, \
         size_t count, cw_capture_mode mode), \
        cw_capture_begin_into(context, MEANT, graph, (cw_dependencies){after, data, count}, mode)) \
    GRAPH_STREAM_ENTRY(StreamEndCapture, (cw_handle stream, cw_handle *graph), \
        cw_capture_end(context, MEANT, graph)) \
    GRAPH_STREAM_ENTRY(StreamIsCapturing, (cw_handle stream, int *status), \
        cw_capture_describe(context, MEANT, (cw_capture_answers){.status = status})) \
    GRAPH_ENTRY(ThreadExchangeStreamCaptureMode, (cw_capture_mode *mode), \
        cw_capture_exchange_mode(mode))

// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

#endif
