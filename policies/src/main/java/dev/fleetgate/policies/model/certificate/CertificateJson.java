package dev.fleetgate.policies.model.certificate;

import static java.time.format.DateTimeFormatter.ISO_OFFSET_DATE_TIME;
import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.ResourceMeter;
import dev.fleetgate.policies.support.crypto.Certificate;
import dev.fleetgate.policies.support.crypto.CertificateExtensions;
import dev.fleetgate.policies.support.crypto.CertificatePolicies;
import dev.fleetgate.policies.support.crypto.CertificateRequest;
import dev.fleetgate.policies.support.crypto.Der;
import dev.fleetgate.policies.support.crypto.DistinguishedName;
import dev.fleetgate.policies.support.crypto.ExtendedKeyUsage;
import dev.fleetgate.policies.support.crypto.Extension;
import dev.fleetgate.policies.support.crypto.PublicKey;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Certificates and requests as OPA and Kyverno give them, which is as the fields of Go's structs.
 *
 * @param integer a number that may not fit 64 bits, as the language holds it
 */
public record CertificateJson(
    ResourceMeter meter,
    Function<BigInteger, Value> integer,
    Function<PublicKey, Value> publicKey) {
  /** For the members that each has, however small it is. */
  private static final int BYTES_PER_CERTIFICATE = 2048;

  private static final int STEPS_PER_CERTIFICATE = 1000;

  public Value all(List<Certificate> certificates) {
    return GoJson.array(certificates, this::certificate, meter);
  }

  /** With a member that only some of OPA's functions add. */
  public Value withUriStrings(List<Certificate> certificates) {
    return GoJson.array(
        certificates,
        each ->
            certificate(each)
                .with(
                    "URIStrings",
                    GoJson.slice(
                        each.extensions().names().uris(),
                        uri -> GoJson.text(uri.text(), meter),
                        meter)),
        meter);
  }

  public MapValue certificate(Certificate certificate) {
    NameJson names = new NameJson(meter);
    CertificateExtensions extensions = certificate.extensions();
    return common(
            certificate.raw(), certificate.subject(), certificate.keyInfo(), certificate.key())
        .put("RawTBSCertificate", raw(certificate.signed()))
        .put("RawIssuer", raw(certificate.issuer().raw()))
        .put("Signature", GoJson.bytes(certificate.signature(), meter))
        .put("SignatureAlgorithm", certificate.algorithm().number())
        .put("Version", certificate.version())
        .put("SerialNumber", integer.apply(certificate.serialNumber()))
        .put("Issuer", names.distinguished(certificate.issuer()))
        .put("NotBefore", ISO_OFFSET_DATE_TIME.format(certificate.notBefore()))
        .put("NotAfter", ISO_OFFSET_DATE_TIME.format(certificate.notAfter()))
        .put("Extensions", GoJson.slice(extensions.all().values(), this::extension, meter))
        .put("UnhandledCriticalExtensions", GoJson.slice(extensions.unhandled(), this::oid, meter))
        .put("SubjectKeyId", content(extensions.subjectKeyId()))
        .put("AuthorityKeyId", content(extensions.authorityKeyId()))
        .put("CRLDistributionPoints", urls(extensions.revocationLists()))
        .put("OCSPServer", urls(extensions.ocspServers()))
        .put("IssuingCertificateURL", urls(extensions.issuerUrls()))
        .putAll(usages(extensions))
        .putAll(names.alternative(extensions.names()))
        .putAll(names.constraints(extensions.nameConstraints()))
        .putAll(policies(extensions.policies()))
        .build();
  }

  public Value request(CertificateRequest request) {
    return common(request.raw(), request.subject(), request.keyInfo(), request.key())
        .put("RawTBSCertificateRequest", raw(request.signed()))
        .put("Signature", GoJson.bytes(request.signature(), meter))
        .put("SignatureAlgorithm", request.algorithm().number())
        .put("Version", request.version())
        .put("Attributes", GoJson.slice(request.attributes(), this::attributeSet, meter))
        .put("Extensions", GoJson.slice(request.extensions(), this::extension, meter))
        .putAll(new NameJson(meter).alternative(request.names()))
        .build();
  }

  private MapValue.Builder common(Der raw, DistinguishedName subject, Der keyInfo, PublicKey key) {
    meter.work(STEPS_PER_CERTIFICATE);
    meter.allocate(BYTES_PER_CERTIFICATE);
    return MapValue.builder()
        .put("Raw", raw(raw))
        .put("RawSubject", raw(subject.raw()))
        .put("RawSubjectPublicKeyInfo", raw(keyInfo))
        .put("Subject", new NameJson(meter).distinguished(subject))
        .put("PublicKeyAlgorithm", algorithm(key))
        .put("PublicKey", publicKey.apply(key))
        .put("ExtraExtensions", NullValue.NULL);
  }

  /** The value of Go's constant for the key's type. */
  private static int algorithm(PublicKey key) {
    return 1
        + List.of(
                PublicKey.Rsa.class,
                PublicKey.Dsa.class,
                PublicKey.Ec.class,
                PublicKey.Ed25519.class)
            .indexOf(key.getClass());
  }

  private MapValue usages(CertificateExtensions extensions) {
    List<Value> known = new ArrayList<>();
    List<String> unknown = new ArrayList<>();
    for (String oid : extensions.purposes()) {
      ExtendedKeyUsage.ofOid(oid)
          .ifPresentOrElse(usage -> known.add(IntValue.of(usage.number())), () -> unknown.add(oid));
    }
    CertificateExtensions.BasicConstraints basic = extensions.basicConstraints();
    return MapValue.builder()
        .put("KeyUsage", extensions.keyUsage())
        .put("ExtKeyUsage", GoJson.slice(known, Function.identity(), meter))
        .put("UnknownExtKeyUsage", GoJson.slice(unknown, this::oid, meter))
        .put("BasicConstraintsValid", basic != null)
        .put("IsCA", basic != null && basic.isAuthority())
        .putAll(count("MaxPathLen", basic == null ? null : basic.maxPathLength()))
        .build();
  }

  private MapValue policies(CertificatePolicies policies) {
    List<String> asserted = policies.asserted();
    return MapValue.builder()
        .put(
            "Policies",
            GoJson.slice(requireNonNullElse(asserted, List.of()), StringValue::new, meter))
        .put(
            "PolicyIdentifiers",
            asserted == null
                ? NullValue.NULL
                : GoJson.array(asserted.stream().filter(Der::fitsInts).toList(), this::oid, meter))
        .put("PolicyMappings", GoJson.slice(policies.mappings(), CertificateJson::mapping, meter))
        .putAll(count("RequireExplicitPolicy", policies.requireExplicit()))
        .putAll(count("InhibitPolicyMapping", policies.inhibitMapping()))
        .putAll(count("InhibitAnyPolicy", policies.inhibitAny()))
        .build();
  }

  /** A second member tells a zero from a count that is missing. */
  private static MapValue count(String name, @Nullable Long count) {
    return MapValue.builder()
        .put(name, count == null ? 0 : count)
        .put(name + "Zero", count != null && count == 0)
        .build();
  }

  private static Value mapping(CertificatePolicies.Mapping mapping) {
    return MapValue.builder()
        .put("IssuerDomainPolicy", mapping.issuers())
        .put("SubjectDomainPolicy", mapping.subjects())
        .build();
  }

  private Value extension(Extension extension) {
    return MapValue.builder()
        .put("Id", oid(extension.id()))
        .put("Critical", extension.critical())
        .put("Value", content(extension.value()))
        .build();
  }

  private Value attributeSet(CertificateRequest.AttributeSet set) {
    NameJson names = new NameJson(meter);
    return MapValue.builder()
        .put("Type", oid(set.type()))
        .put(
            "Value",
            GoJson.array(set.values(), each -> GoJson.array(each, names::attribute, meter), meter))
        .build();
  }

  private Value urls(List<Der> urls) {
    return GoJson.slice(urls, url -> GoJson.string(url.content(), meter), meter);
  }

  private Value oid(String dotted) {
    return GoJson.oid(dotted, meter);
  }

  private Value raw(Der element) {
    return GoJson.bytes(element.encoded(), meter);
  }

  private Value content(@Nullable Der element) {
    return element == null ? NullValue.NULL : GoJson.bytes(element.content(), meter);
  }
}
