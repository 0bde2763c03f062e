//! The parameters and properties of a work graph's nodes.

use dxil_hlsl_syntax::{Name, ast};
use dxil_spec::{
    GridField, Node, NodeFlags, NodeId, NodeLaunch, NodePort, NodeRecord, StageProperties,
};

use super::attribute::find;
use super::signature::Declared;
use super::stage::Properties;
use super::wrapper::{Interface, Role};
use super::{Checked, Checker};
use crate::Loc;
use crate::hir::{Expr, ExprKind, Provided};
use crate::types::{Object, Packing, Scalar, Type};

#[derive(Default)]
pub(super) struct NodeInterface {
    input: Option<NodePort>,
    outputs: Vec<Output>,
}

/// A port, its parameter's name, and the one in its `MaxRecordsSharedWith`.
type Output = (NodePort, Name, Option<(Name, Loc)>);

impl<'a> Checker<'a> {
    pub(super) fn node_argument(
        &mut self,
        param: &'a ast::Param,
        (declared, object): (Declared, Object),
        role: Role,
        interface: &mut Interface,
    ) -> Checked<Expr> {
        let (at, name, node) = (declared.at, param.declarator.ident.name, &mut interface.node);
        let flags = self.defs.types.node_flags(object);
        let is_input = flags.contains(NodeFlags::INPUT);
        if role != Role::Node || !is_input && object.is_node_records() {
            return Err(self.error(at, format!("this shader cannot take a `{}`", object.name())));
        }
        let extra = if declared.ty.qualifiers.coherent {
            NodeFlags::GLOBALLY_COHERENT
        } else {
            NodeFlags::empty()
        };
        let can_share =
            flags.contains(NodeFlags::WRITABLE) && flags.launch() == NodeLaunch::Broadcasting;
        if is_input && flags.contains(NodeFlags::TRACKS_SHARING) && !can_share {
            return Err(self.error(
                at,
                "an input with `NodeTrackRWInputSharing` is an `RWDispatchNodeInputRecord`",
            ));
        }
        let mut port = NodePort {
            flags: flags | extra,
            record: self.node_record(object.element, at)?,
            ..NodePort::default()
        };
        let shares = self.read_port_attributes(&param.attributes, &mut port)?;
        let index = if is_input { 0 } else { node.outputs.len() as u32 };
        if !is_input {
            port.target.get_or_insert(NodeId { name: name.to_string(), index: 0 });
            node.outputs.push((port, name, shares));
        } else if node.input.replace(port).is_some() {
            return Err(self.error(at, "a node has one input"));
        }
        Ok(Expr::new(ExprKind::Provided(Provided::NodePort { index, extra }), declared.ty.ty, at))
    }

    /// Returns the name in `MaxRecordsSharedWith`.
    fn read_port_attributes(
        &mut self,
        attributes: &'a [ast::Attribute],
        port: &mut NodePort,
    ) -> Checked<Option<(Name, Loc)>> {
        let (is_output, is_array) =
            (port.flags.contains(NodeFlags::OUTPUT), port.flags.contains(NodeFlags::ARRAY));
        let has = |name| find(attributes, name).is_some();
        let mut shares = None;
        for attribute in attributes {
            match (attribute.name.name.as_str(), &attribute.args[..]) {
                ("maxrecords", _) if has("maxrecordssharedwith") => {
                    return self
                        .fail(attribute.span, "`MaxRecords` contradicts `MaxRecordsSharedWith`");
                }
                ("maxrecords", _) if is_output || port.flags.launch() == NodeLaunch::Coalescing => {
                    port.max_records = self.one_number(attribute)?;
                }
                ("maxrecordssharedwith", [ast::Expr { kind: ast::ExprKind::Path(path), span }])
                    if is_output =>
                {
                    shares = Some((path.last.ident.name, self.at(*span)));
                }
                ("nodeid", _) if is_output => port.target = Some(self.node_id(attribute)?),
                ("nodearraysize", _) if is_array => {
                    port.array_size = self.one_number(attribute)?;
                    if port.array_size != u32::MAX && has("unboundedsparsenodes") {
                        return self.fail(
                            attribute.span,
                            "`NodeArraySize` contradicts `UnboundedSparseNodes`",
                        );
                    }
                }
                ("allowsparsenodes", _) if is_output => port.allows_sparse_nodes = true,
                ("unboundedsparsenodes", _) if is_array => {
                    (port.array_size, port.allows_sparse_nodes) = (u32::MAX, true)
                }
                (
                    name @ ("maxrecords"
                    | "maxrecordssharedwith"
                    | "nodeid"
                    | "nodearraysize"
                    | "allowsparsenodes"
                    | "unboundedsparsenodes"),
                    _,
                ) => {
                    return self.fail(
                        attribute.span,
                        format!("`{name}` doesn't apply to this kind of parameter"),
                    );
                }
                _ => {}
            }
        }
        Ok(shares)
    }

    fn node_id(&mut self, attribute: &'a ast::Attribute) -> Checked<NodeId> {
        match &attribute.args[..] {
            [
                ast::Expr { kind: ast::ExprKind::Literal(ast::Literal::String(name)), .. },
                rest @ ..,
            ] if rest.len() < 2 => {
                let index = rest.first().map_or(Ok(0), |it| self.attribute_number(it))?;
                Ok(NodeId { name: name.to_string(), index })
            }
            _ => self.fail(
                attribute.span,
                format!("`{}` takes a name, and perhaps an index", attribute.name.name),
            ),
        }
    }

    fn node_record(&mut self, ty: Type, at: Loc) -> Checked<Option<NodeRecord>> {
        let (types, mut grids) = (&self.defs.types, Vec::new());
        if ty == Type::Void {
            return Ok(None);
        }
        self.find_grids(ty, 0, &mut grids)?;
        if grids.len() > 1 {
            return Err(self.error(at, "a record has one `SV_DispatchGrid`"));
        }
        Ok(Some(NodeRecord {
            size: types.size(ty, false, Packing::Natural),
            alignment: types.alignment(ty),
            grid: grids.pop(),
        }))
    }

    fn find_grids(&mut self, ty: Type, start: u32, grids: &mut Vec<GridField>) -> Checked<()> {
        let (Type::Struct(id), types) = (ty, &self.defs.types) else { return Ok(()) };
        for (field, offset) in
            types[id].fields.iter().zip(types.field_offsets(id, Packing::Natural))
        {
            let offset = start + offset;
            let Some((_, at)) =
                field.semantic.filter(|it| it.0.as_str().eq_ignore_ascii_case("SV_DispatchGrid"))
            else {
                self.find_grids(field.ty, offset, grids)?;
                continue;
            };
            let scalar = types.innermost(field.ty).as_numeric().map(|it| it.scalar.plain());
            match (scalar, types.leaf_count(field.ty)) {
                (Some(scalar @ (Scalar::U32 | Scalar::U16)), count @ 1..=3) => {
                    grids.push(GridField {
                        offset,
                        element: scalar.element_type(None),
                        count: count as u32,
                    });
                }
                _ => {
                    return Err(
                        self.error(at, "`SV_DispatchGrid` is up to three of `uint` or `uint16_t`")
                    );
                }
            }
        }
        Ok(())
    }

    pub(super) fn node_properties(
        &mut self,
        properties: &Properties<'a>,
        name: &str,
        interface: NodeInterface,
    ) -> Checked<StageProperties> {
        let written = &properties.written;
        let launch = match written.has("nodelaunch") {
            true => self.one_of(properties, "nodelaunch", NodeLaunch::ALL)?,
            false => NodeLaunch::Broadcasting,
        };
        let is_single = launch == NodeLaunch::Thread && !written.has("numthreads");
        let names = Vec::from_iter(interface.outputs.iter().map(|it| it.1));
        let mut outputs = Vec::new();
        for (mut port, _, shares) in interface.outputs {
            if let Some((name, at)) = shares {
                let index = names.iter().position(|&it| it == name);
                port.shares_records_with = Some(
                    index.ok_or_else(|| self.error(at, format!("no output is called `{name}`")))?
                        as u32,
                );
            }
            outputs.push(port);
        }
        macro_rules! optional {
            ($name:literal, $read:ident $(, $more:expr)?) => {
                self.attribute(written, $name).map(|it| self.$read(it $(, $more)?)).transpose()?
            };
        }
        Ok(StageProperties::Node(Box::new(Node {
            launch,
            threads: if is_single { [1; 3] } else { self.threads(properties)? },
            wave_size: self.wave_size(properties)?,
            id: optional!("nodeid", node_id).unwrap_or(NodeId { name: name.into(), index: 0 }),
            is_program_entry: written.has("nodeisprogramentry"),
            shares_input_of: optional!("nodeshareinputof", node_id),
            local_root_table: optional!("nodelocalrootargumentstableindex", one_number),
            grid: optional!("nodedispatchgrid", three_numbers, 3),
            max_grid: optional!("nodemaxdispatchgrid", three_numbers, 3),
            max_recursion_depth: optional!("nodemaxrecursiondepth", one_number).unwrap_or(0),
            input: interface.input,
            outputs,
        })))
    }

    /// `records.Get(index)` or `records[index]`.
    pub(super) fn node_record_at(
        &mut self,
        records: Expr,
        object: Object,
        index: Option<Expr>,
        at: Loc,
    ) -> Checked<Expr> {
        let is_single = object.node_flags().is_some_and(|it| {
            it.contains(NodeFlags::INPUT) && it.launch() != NodeLaunch::Coalescing
        });
        let index = match index {
            Some(_) if is_single => {
                return Err(self.error(
                    at,
                    format!("a `{}` is one record, which `Get()` gives", object.name()),
                ));
            }
            Some(index) => self.coerce(index, Type::UINT)?,
            None => Expr::constant(0, Type::UINT, at),
        };
        Ok(Expr::new(ExprKind::Record(Box::new(records), Box::new(index)), object.element, at))
    }
}
