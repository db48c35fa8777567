//! A small model of every kind that a file can hold.

use rkbs::data::{Generator, Label, Reader, Source};
use rkbs::kernel::{AnyKernel, Linear, Precomputed, Rbf};
use rkbs::space::{
    AnySpace, CustomSpace, Discretisation, Embedding, Exponent, Feature, NodeRequest, Nodes,
    SumSpace,
};
use rkbs::*;

pub const WORDS: [&str; 4] = ["walking", "singing", "walked", "jumped"];

#[allow(clippy::ptr_arg, reason = "a kernel takes references to its type of input")]
pub fn shared_letters(a: &String, b: &String) -> f64 {
    a.chars().map(|letter| b.matches(letter).count() as f64).sum()
}

pub fn custom_space() -> Result<CustomSpace> {
    let nodes = Points::from_rows(&[[1.0, 0.0], [0.0, 1.0], [1.0, -1.0], [-2.0, 1.0]])?;
    let ramp = Feature::real(|x, t| (x[0] * t[0] + x[1] * t[1]).max(0.0));
    Ok(CustomSpace::new(ramp, Nodes::with_equal_weights(nodes)?, Exponent::from_p(1.5)?))
}

pub fn custom_sum() -> Result<SumSpace> {
    let cauchy = |a: &Point, b: &Point| (1.0 + a.squared_distance(b)).recip();
    Ok(SumSpace::new(Exponent::from_p(1.5)?).part(0.5, cauchy).part(0.5, Linear))
}

/// The queries of the models that learned from a raw table: other columns, gaps and a new level.
pub const LATER_ROWS: &str = "plan,customer,months,calls,region,age
basic,C0601,4,0,,37
plus,C0602,54,3,abroad,
family,C0603,57,2,west,31
";

/// Models of a table with an ID, categories and missing values.
fn on_raw_table() -> Result<[(&'static str, String); 5]> {
    let customers = include_str!("../../../../datasets/customers.csv");
    let table = String::from_iter(customers.split_inclusive('\n').take(41));
    let read = |reader: Reader| reader.read(Source::stream("customers", table.as_bytes()));
    let left = read(Reader::new().ignore(["customer"]))?;
    let months = read(Reader::new().label("months").ignore(["customer", "left"]))?;
    let plan = read(Reader::new().label("plan").ignore(["customer", "left"]))?;
    let (x, y, schema) = (left.points(), left.class_labels()?, left.schema());

    let svc = Svc::new(Rbf::default()).scaling(Scaling::Standard).fit(x, &y)?;
    let table_svc = TableClassifier::new().fit(x, &y)?;
    let of_three = TableClassifier::new().fit(plan.points(), &plan.class_labels()?)?;
    let table_parzen = BanachParzen::new(AnySpace::table()).fit(x, &y)?;
    let table_svr = TableRegressor::new().fit(months.points(), &months.targets()?)?;
    Ok([
        ("raw-svc", svc.with_schema(schema.clone())?.to_json()?),
        ("raw-table-svc", table_svc.with_schema(schema.clone())?.to_json()?),
        ("raw-table-three-classes", of_three.to_json()?),
        ("raw-table-parzen", table_parzen.with_schema(schema.clone())?.to_json()?),
        ("raw-table-svr", table_svr.with_schema(months.schema().clone())?.to_json()?),
    ])
}

/// The queries of the models that learned from dates, text and words among numbers.
pub const LATER_ORDERS: &str = "sent,remark,size,plan
2024-03-09 17:30,The parcel came LATE and 很好,>20,PLUS
,nothing known,tiny,basic
2026-01-01 00:00,,4.5,
";

/// Models of a table with a column of each kind.
fn on_orders() -> Result<[(&'static str, String); 3]> {
    let row = |row: usize| {
        let sent = format!("2024-{:02}-{:02} {:02}:15", 1 + row % 12, 1 + row % 28, row * 5 % 24);
        let (when, plan) = (["late", "early"][row % 2], ["basic", "plus", "max"][row % 3]);
        let size =
            if row.is_multiple_of(10) { ">20".into() } else { (row as f64 * 0.25).to_string() };
        let remark = format!("the parcel came {when} and box {row} of them was 很好");
        format!("{sent},{remark},{size},{plan},{}\n", row % 2 * 4 + row % 3)
    };
    let table = format!("sent,remark,size,plan,days\n{}", String::from_iter((0..30).map(row)));
    let orders = Reader::new().read(Source::stream("orders", table.as_bytes()))?;
    let (x, y) = (orders.points(), orders.targets()?);
    let kinds = [Kind::Date, Kind::Text, Kind::Number, Kind::Category];
    assert_eq!([0, 1, 2, 3].map(|column| orders.schema().kind(column)), kinds);
    Ok([
        ("orders-svr", Svr::new(Rbf::default()).fit(x, &y)?.to_json()?),
        ("orders-table-svr", TableRegressor::new().fit(x, &y)?.to_json()?),
        ("orders-table-cells", TableRegressor::new().cell_rows(15).fit(x, &y)?.to_json()?),
    ])
}

/// The queries of the model whose file had conventions of its own.
pub const LATER_INVOICES: &str = "due;mass\n03/02/2024;1,250 kg\n-;-999\n";

fn on_invoices() -> Result<String> {
    let row = |row: usize| {
        let mass = if row == 3 { "-999".into() } else { format!("{},5 kg", row % 7) };
        format!("{:02}/{:02}/2024;{mass};1.{},50 €\n", 1 + row, 1 + row % 12, 100 + 90 * (row % 7))
    };
    let table = format!("due;mass;price\n{}", String::from_iter((0..24).map(row)));
    let invoices =
        Reader::new().missing(["-", "-999"]).read(Source::stream("invoices", table.as_bytes()))?;
    let regressor = TableRegressor::new().loss(Loss::Quantile(0.75));
    regressor.fit(invoices.points(), &invoices.targets()?)?.to_json()
}

pub fn embedding(x: &Points) -> Result<Embedding> {
    let space: AnySpace = "rbf:sigma=1,q=4,nodes=64".parse()?;
    let mut embedding = Embedding::new(&Discretisation::new(&space, &NodeRequest::new(2))?);
    embedding.add(x).map(|()| embedding)
}

/// The name, content and queries of each file. Without queries, it answers [`LATER_ROWS`],
/// [`LATER_ORDERS`] or [`LATER_INVOICES`].
pub fn files() -> Result<Vec<(&'static str, String, Option<Points>)>> {
    let (x, y) = Generator::moons().rows(30).generate()?;
    let queries = Generator::moons().rows(6).seed(1).generate()?.0;
    let words = Vec::from_iter(y.iter().map(|&y| Label::new(if y > 0 { "été" } else { "hiver" })));
    let flags = Vec::from_iter(y.iter().map(|&y| y > 0));
    let three = Vec::from_iter(x.iter().map(|x| x.get(0).floor().clamp(-1.0, 1.0) as i32));
    let values = Vec::from_iter(x.iter().map(|x| x.get(0).sin() + x.get(1)));
    let rbf = Rbf::with_sigma(0.7);
    let kernel = |spec: &str| spec.parse::<AnyKernel>();
    let space = |spec: &str| spec.parse::<AnySpace>();
    let banach = |spec| BanachSvc::new(space(spec)?).tolerance(0.01).fit(&x, &y)?.to_json();

    let mut schema = Schema::default();
    schema.feature_names = Some(vec!["width".into(), "height".into()]);
    schema.label_name = Some("season".into());
    let named = Svc::new(rbf).scaling(Scaling::Standard).probability(true).fit(&x, &words)?;
    let every_kernel = "rbf + 0.5 * linear * poly:degree=2,coef0=1 + 0.1 * sigmoid + laplacian \
                        + matern:nu=2.5 + sinc + radial-sinc + 0.1 * symmetrised(mgf:p=1.5) \
                        + 0.01 * mgf-gaussian:width=4 + twinpeak";
    let on_columns = "manhattan + columns(rbf; 2) + mapped(laplacian; 1:0.5 2:-1, 2:2)";
    let sum = space("sum(0.5 * rbf + 0.3 * manhattan + 0.2 * columns(linear; 1)):p=1.2")?;
    let imported = LibsvmModel::from_model(&Svc::new(rbf).fit(&x, &three)?.into())?;
    let mut text = Vec::new();
    imported.write(&mut text)?;

    let on_moons = [
        ("svc-named", named.with_schema(schema)?.to_json()?),
        ("svc-three-classes", Svc::new(rbf).probability(true).fit(&x, &three)?.to_json()?),
        ("svc-threshold", {
            let svc = Svc::new(rbf).positive(-1).threshold("top=20%".parse()?);
            svc.fit(&x, &y)?.to_json()?
        }),
        ("svc-hard-margin", Svc::new(rbf).hard_margin().fit(&x, &flags)?.to_json()?),
        ("svc-unfinished", Svc::new(rbf).max_iterations(3).fit(&x, &y)?.to_json()?),
        ("svc-every-kernel", Svc::new(kernel(every_kernel)?).fit(&x, &y)?.to_json()?),
        ("svc-from-libsvm", LibsvmModel::from_text(text)?.to_model(|label| label)?.to_json()?),
        ("svc-weights", Svc::new(Linear).loss(Loss::Logistic).fit(&x, &three)?.to_json()?),
        ("svc-one-vs-rest", Svc::new(Linear).one_vs_rest(true).fit(&x, &three)?.to_json()?),
        ("svc-cells", Svc::new(rbf).cell_rows(10).fit(&x, &three)?.to_json()?),
        ("nu-svc", NuSvc::new(rbf).scaling(Scaling::MinMax).fit(&x, &y)?.to_json()?),
        ("svr", Svr::new(rbf).probability(true).fit(&x, &values)?.to_json()?),
        ("svr-huber", Svr::new(rbf).loss(Loss::Huber(0.2)).fit(&x, &values)?.to_json()?),
        ("svc-squared-hinge", Svc::new(rbf).loss(Loss::SquaredHinge).fit(&x, &y)?.to_json()?),
        ("nu-svr", NuSvr::new(Linear).fit(&x, &values)?.to_json()?),
        ("one-class", OneClassSvm::new(rbf).nu(0.5).probability(true).fit(&x)?.to_json()?),
        ("parzen", Parzen::new(rbf).fit(&x, &three)?.to_json()?),
        ("parzen-density", ParzenDensity::new(rbf).fit(&x, &three)?.to_json()?),
        ("banach-rbf", banach("rbf:sigma=0.7,p=1.2,nodes=32")?),
        ("banach-sparse-nodes", banach("rbf:sigma=0.7,p=1.2,order=1,nodes=32")?),
        ("banach-laplacian", banach("laplacian:p=1.5,nodes=32")?),
        ("banach-matern", banach("matern:nu=2.5,p=1.5,nodes=32")?),
        ("banach-sinc-grid", banach("sinc:width=4,q=4")?),
        ("banach-mgf", banach("mgf:p=1.5")?),
        ("banach-mgf-gaussian", banach("mgf-gaussian:width=3,p=1.5,nodes=32")?),
        ("banach-twinpeak", banach("twinpeak:p=1.5,nodes=32")?),
        ("banach-linear", banach("linear:p=1.2")?),
        ("banach-parzen", {
            BanachParzen::new(space("rbf:q=4,nodes=32")?).fit(&x, &three)?.to_json()?
        }),
        ("banach-three-classes", {
            let svc = BanachSvc::new(space("rbf:p=1.5,nodes=32")?);
            svc.probability(true).fit(&x, &three)?.to_json()?
        }),
        ("svc-on-columns", Svc::new(kernel(on_columns)?).fit(&x, &y)?.to_json()?),
        ("svc-histograms", {
            let svc = Svc::new(kernel("chi2 + intersection")?);
            svc.scaling(Scaling::MinMax).fit(&x, &y)?.to_json()?
        }),
        ("banach-svr", BanachSvr::new(space("rbf:p=1.5,nodes=32")?).fit(&x, &values)?.to_json()?),
        ("sum-svc", BanachSvc::new(sum.clone()).probability(true).fit(&x, &three)?.to_json()?),
        ("sum-svr", BanachSvr::new(sum.clone()).fit(&x, &values)?.to_json()?),
        ("sum-parzen", BanachParzen::new(sum).fit(&x, &three)?.to_json()?),
        ("custom-sum", BanachSvc::new(custom_sum()?).fit(&x, &y)?.to_json()?),
        ("custom-space", BanachSvc::new(custom_space()?).fit(&x, &y)?.to_json()?),
        ("custom-kernel", {
            let words = WORDS.map(String::from);
            Svc::new(shared_letters).fit(&words, &[1, 1, 0, 0])?.to_json()?
        }),
        ("embedding", serde_json::to_string(&embedding(&x)?).unwrap()),
    ];
    let mut files =
        Vec::from_iter(on_moons.map(|(name, json)| (name, json, Some(queries.clone()))));
    files.extend(on_raw_table()?.map(|(name, json)| (name, json, None)));
    files.extend(on_orders()?.map(|(name, json)| (name, json, None)));
    files.push(("invoices", on_invoices()?, None));

    let sparse = Points::from_csr(&[0, 2, 3, 5], &[0, 70, 9, 9, 99], &[1., 2., 3., 1., 4.], 100)?;
    let svc = Svc::new(Linear).scaling(Scaling::Standard);
    files.push(("svc-sparse", svc.fit(&sparse, &[0, 1, 1])?.to_json()?, Some(sparse)));
    // So many numbers are saved as bytes.
    let wide = Points::from_vec((0..2400).map(|at| f64::from(at % 7) / 3.0).collect(), 1200)?;
    files.push((
        "svc-bytes",
        Svc::new(rbf).fit(&wide, &[0, 1])?.to_json()?,
        Some(wide.gather(0..1)),
    ));
    let many = Generator::moons().rows(46).generate()?.0;
    let packed = Svc::new(rbf).fit(&many, &Vec::from_iter(0..46))?;
    files.push(("svc-packed", packed.to_json()?, Some(queries.select(&[0, 1])?)));
    let matrix = Points::from_rows(&[[2.0, 1.0, 0.0], [1.0, 2.0, 0.5], [0.0, 0.5, 2.0]])?;
    let rows = Precomputed::rows(&matrix)?;
    files.push((
        "svc-precomputed",
        Svc::new(Precomputed).fit(&rows, &[0, 0, 1])?.to_json()?,
        Some(rows),
    ));
    Ok(files)
}
